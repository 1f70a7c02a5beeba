"""The `score` step asks for marks from 1 to 10 for the draft and the result. They are opinion, and decide
nothing.
"""

import json
from functools import lru_cache
from typing import Any

from pydantic import Field, create_model

from redraft.core import evidence
from redraft.core.frozen import Frozen
from redraft.core.protocols import Step
from redraft.core.quoting import join, material
from redraft.core.record import Run, amend
from redraft.loop.actions import prompt
from redraft.loop.actions.ask import Ask, Question
from redraft.loop.actions.schema import TEXT, fields
from redraft.loop.replies import read_json

_MARK = fields(justification=TEXT, score={"type": "integer", "enum": list(range(1, 11))})


class ScoreAction(Ask):
    doing, done = "Scoring", "Scored"
    stage, listed = "decide", True

    def question(self, run: Run, step: Step) -> Question:
        """Asks the judge to mark one version on each of the recipe's criteria."""
        index, criteria = step.version or 0, run.task.recipe.scores
        shape = {criterion: {"justification": "one sentence", "score": "N"} for criterion in criteria}
        text = join(
            prompt.brief(run),
            material(run.versions[index].text, "draft", run.task.language),
            "Score this as an answer to the request, from 1 (useless) to 10 (cannot be bettered). "
            "Reply with one JSON object, where each N is a whole number:\n"
            + json.dumps(shape).replace('"N"', "N"),
        )
        return Question(
            "judge",
            text,
            lambda run, reply: amend(run, index, scores=_read_scores(reply.text, criteria)),
            fields(**dict.fromkeys(criteria, _MARK)),
            expected_tokens=120 * len(criteria),
            without=lambda run: amend(run, index, scores=()),
        )


def unscored(run: Run) -> Step | None:
    """Returns the step that scores the first version or else the best one, or None if both have
    their marks.
    """
    return next((Step("score", i) for i in (0, run.best or 0) if run.versions[i].scores is None), None)


class _Mark(Frozen):
    justification: str
    score: int = Field(ge=1, le=10)


def _read_scores(reply: str, criteria: tuple[str, ...]) -> tuple[evidence.Score, ...]:
    said = read_json(reply, _marks(criteria)).model_dump(by_alias=True)
    return tuple(evidence.Score(criterion=criterion, **said[criterion]) for criterion in criteria)


@lru_cache(maxsize=32)
def _marks(criteria: tuple[str, ...]) -> type[Frozen]:
    """Makes the pydantic class of a reply that has one mark for each criterion."""
    named: dict[str, Any] = {f"c{i}": (_Mark, Field(alias=name)) for i, name in enumerate(criteria)}
    return create_model("Scores", __base__=Frozen, **named)

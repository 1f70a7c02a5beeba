"""Structured replies: the schema that is asked for, and the reading of what comes back."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, Literal

from pydantic import Field, create_model

from redraft.core import history, window
from redraft.core.evidence import Claim, Critique, Outcome, Problem, Score, Vote
from redraft.core.frozen import Frozen
from redraft.core.record import Run, Version
from redraft.core.replies import read_json

Schema = dict[str, Any]

MOST_PROBLEMS, MOST_CLAIMS, MOST_OMISSIONS, MOST_INPUTS = 4, 8, 3, 6
_TEXT: Schema = {"type": "string"}
_YES_NO: Schema = {"type": "boolean"}


def _object(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _list(item: Schema, most: int, least: int = 0) -> Schema:
    return {"type": "array", "items": item, "maxItems": most, **({"minItems": least} if least else {})}


def _one_of(*values: str) -> Schema:
    return {"type": "string", "enum": list(values)}


# In each schema the reasons come before the conclusion, so that the model writes them first.
VOTE = _object(reason=_TEXT, winner=_one_of("A", "B", "tie"))
INPUTS = _object(calls=_list(_TEXT, MOST_INPUTS))


def earlier_problems(run: Run, version: Version) -> tuple[Problem, ...]:
    """The problems that this version was meant to fix, for the critic to look at again."""
    return version.advice.problems if version.advice and not history.in_parts(run) else ()


def checklist(run: Run) -> tuple[str, ...]:
    return () if run.settings.strategy == "classic" else run.brief.checklist


def critique_schema(run: Run, version: Version) -> Schema:
    problem = _object(issue=_TEXT, suggestion=_TEXT, severity=_one_of("major", "minor"))
    fields = {"summary": _TEXT, "problems": _list(problem, MOST_PROBLEMS)}
    if history.is_code(run):
        fields |= {"has_errors": _YES_NO, "is_efficient": _YES_NO}
    elif run.task.sources:
        fields["claims"] = _list(_object(claim=_TEXT, passage=_TEXT), MOST_CLAIMS)
        if "coverage" in run.task.recipe.measure:
            fields["omissions"] = _list(_TEXT, MOST_OMISSIONS)
    if count := len(checklist(run)):
        fields["checklist"] = _list(_YES_NO, count, count)
    if count := len(earlier_problems(run, version)):
        fields["earlier"] = _list(_one_of("resolved", "open", "worse"), count, count)
    return _object(**fields)


def score_schema(criteria: tuple[str, ...]) -> Schema:
    score = _object(justification=_TEXT, score={"type": "integer", "enum": list(range(1, 11))})
    return _object(**dict.fromkeys(criteria, score))


# Services that ignore a schema are read more leniently than they are asked.
_MAJOR = ("major", "critical", "high", "severe", "blocker", "medium", "moderate", "error")

# A model that has nothing to list may list that.
_NOTHING = r"(?i)\W*(?:none|n/a|nothing|no (?:major |real )?(?:issue|problem|omission)s?)?(?: found)?\W{0,9}"


class _Problem(Frozen):
    issue: str
    suggestion: str = ""
    severity: str


class _Claim(Frozen):
    claim: str
    passage: str | None = None


class _Critique(Frozen):
    summary: str
    problems: list[_Problem]
    has_errors: bool | None = None
    is_efficient: bool | None = None
    claims: list[_Claim] | None = None
    omissions: list[str] | None = None
    checklist: list[bool] | None = None
    earlier: list[Outcome] | None = None


class _Vote(Frozen):
    reason: str = ""
    winner: Literal["A", "B", "tie"]


class _Inputs(Frozen):
    calls: list[str]


class _Score(Frozen):
    justification: str
    score: int = Field(ge=1, le=10)


def read_critique(reply: str, run: Run, version: Version) -> Critique:
    said = read_json(reply, _Critique)
    claims = (said.claims or [])[: 4 * MOST_CLAIMS] if run.task.sources else []
    source = _comparable(window.source_text(run)) if claims else ""
    answers, outcomes = tuple(said.checklist or ()), tuple(said.earlier or ())
    return Critique(
        summary=said.summary,
        problems=tuple(
            Problem(
                severity="major" if p.severity.lower() in _MAJOR else "minor",
                issue=p.issue,
                suggestion=p.suggestion,
            )
            for p in {p.issue: p for p in said.problems}.values()
            if not re.fullmatch(_NOTHING, p.issue)
        ),
        has_errors=said.has_errors,
        is_efficient=said.is_efficient,
        claims=tuple(
            Claim(claim=c.claim, passage=c.passage or "", supported=_cites(c.passage or "", source))
            for c in {c.claim: c for c in claims}.values()
            if c.claim.strip()
        ),
        omissions=tuple(
            point for point in dict.fromkeys(said.omissions or ()) if not re.fullmatch(_NOTHING, point)
        ),
        # Answers that cannot be matched one to one with their questions say nothing.
        checklist=answers if len(answers) == len(checklist(run)) else (),
        earlier=outcomes if len(outcomes) == len(earlier_problems(run, version)) else (),
    )


def first_shown(candidate: Version) -> Literal["incumbent", "candidate"]:
    return "candidate" if candidate.votes else "incumbent"


def read_vote(reply: str, candidate: Version) -> Vote:
    said, first = read_json(reply, _Vote), first_shown(candidate)
    if said.winner == "tie":
        return Vote(first=first, prefers="neither", reason=said.reason)
    for_candidate = (said.winner == "A") == (first == "candidate")
    return Vote(first=first, prefers="candidate" if for_candidate else "incumbent", reason=said.reason)


def read_inputs(reply: str) -> tuple[str, ...]:
    return tuple(read_json(reply, _Inputs).calls[: 4 * MOST_INPUTS])


def read_scores(reply: str, criteria: tuple[str, ...]) -> tuple[Score, ...]:
    said = read_json(reply, _scores_shape(criteria)).model_dump(by_alias=True)
    return tuple(Score(criterion=criterion, **said[criterion]) for criterion in criteria)


@lru_cache(maxsize=32)
def _scores_shape(criteria: tuple[str, ...]) -> type[Frozen]:
    fields: dict[str, Any] = {f"c{i}": (_Score, Field(alias=name)) for i, name in enumerate(criteria)}
    return create_model("Scores", __base__=Frozen, **fields)


def _cites(passage: str, source: str) -> bool:
    """Whether the passage stands in the source, in order where an ellipsis skips some of it."""
    pieces = [piece for part in re.split(r"\.{3}|…", passage) if (piece := _comparable(part)).strip()]
    if max(map(len, pieces), default=0) < 12:
        return False
    at = 0
    for piece in pieces:
        at = source.find(piece.strip(), at)
        if at < 0:
            return False
    return True


def _comparable(text: str) -> str:
    return re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", text).casefold())

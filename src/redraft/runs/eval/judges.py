"""Can a judge be trusted? It is shown labelled pairs in both orders, with the loop's own prompt."""

from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from redraft.core.calls import Usage
from redraft.core.errors import UsageError
from redraft.core.frozen import Frozen
from redraft.core.protocols import Step
from redraft.core.record import FORMAT, Run
from redraft.core.versions import Version
from redraft.loop import plan
from redraft.runs.batch.executors import executor_at
from redraft.runs.batch.scheduler import Scheduler
from redraft.runs.batch.setup import Setup
from redraft.runs.batch.status import BatchStatus
from redraft.runs.batch.task_file import PAIR, TaskFile
from redraft.runs.batch.task_list import TaskList, TaskRow, Tasks
from redraft.runs.eval.arms import read_arms
from redraft.runs.eval.outcomes import Outcomes, opened_outcomes
from redraft.runs.eval.report import ArmDifference, Bill, compare_arms, left_out
from redraft.runs.eval.statistics import Interval, wilson
from redraft.runs.session import Session
from redraft.text.document import counting

BASELINE = "picking the shorter"
_LABELS = {"1": 0, "a": 0, "output_1": 0, "2": 1, "b": 1, "output_2": 1}


class JudgeFigures(Frozen):
    name: str
    right: int
    """This counts the pairs on which it chose the better text in both orders."""
    wrong: int
    follows_position: int
    """It chose the text shown first both times, or the text shown second."""
    undecided: int
    """It called a tie, or gave no readable answer, at least once."""
    right_rate: float | None
    interval: Interval
    usage: Usage
    seconds: float


class Baseline(Frozen):
    right: int
    wrong: int
    undecided: int
    right_rate: float | None
    interval: Interval


class JudgeReport(Frozen):
    format: int = FORMAT
    pairs: int
    judges: tuple[JudgeFigures, ...]
    shorter: Baseline
    comparisons: tuple[ArmDifference, ...]
    notes: tuple[str, ...]
    outcomes: dict[str, dict[str, str]]
    """For each pair's id, this has each judge's outcome."""


@asynccontextmanager
async def judged(
    source: Tasks | TaskFile, specs: Sequence[str], options: Mapping[str, Any], status: BatchStatus
) -> AsyncIterator[Outcomes]:
    """Puts each labelled pair to each judge in both orders, and gives the outcomes."""
    with executor_at(options.get("ray")) as executor:
        arms = [replace(arm, match=None) for arm in read_arms(specs or ["name=judge"], options)]
        setups = {
            arm.name: _JudgeSetup(_one_model({**options, **arm.own}, arm.own), executor, arm.name)
            for arm in arms
        }
        with (
            TaskList(source, (*PAIR, "request"), _vet, options.get("encoding")) as pairs,
            opened_outcomes(pairs, arms, setups, options, status) as outcomes,
        ):

            async def work(row: TaskRow, scheduler: Scheduler) -> None:
                for setup in (setups[arm.name] for arm in arms if not outcomes.has(row, arm)):
                    if result := await scheduler.attempt(row, setup, setup.session(row), _both_orders):
                        score = {"outcome": _outcome(result.run, _better(row))} if result.finished else None
                        scheduler.record(replace(result, score=score))

            status.shows_verdicts = False
            await outcomes.complete(work)
            yield outcomes


def judge_report(outcomes: Outcomes) -> JudgeReport:
    """Counts how often each judge was right, and compares it with picking the shorter text."""
    names = [arm.name for arm in outcomes.arms]
    bills, found, shorter = {name: Bill() for name in names}, {}, []
    for row, scored in outcomes:
        found[row.id] = {name: score["outcome"] for name, (_, score) in zip(names, scored, strict=True)}
        shorter.append(_shorter(row))
        for name, (run, _) in zip(names, scored, strict=True):
            bills[name].add(run)
    judges, comparisons = [], []
    for name, bill in bills.items():
        said = [pair[name] for pair in found.values()]
        shown = (
            name if outcomes.arms[0].own or name != "judge" else outcomes.setups[name].models["judge"].name
        )
        figures = _figures(said, "follows_position")
        judges.append(JudgeFigures(name=shown, usage=bill.usage, seconds=bill.seconds, **figures))
        paired = [(one == "right", other == "right") for one, other in zip(said, shorter, strict=True)]
        comparisons.append(compare_arms(shown, BASELINE, paired, "pairs"))
    return JudgeReport(
        pairs=len(found),
        judges=tuple(judges),
        shorter=Baseline(**_figures(shorter)),
        comparisons=tuple(comparisons),
        notes=(
            *left_out(outcomes, len(found), "pairs"),
            'The gate heeds a judge only when it agrees with itself, so "wrong in both" does the harm.',
        ),
        outcomes=found,
    )


class _JudgeSetup(Setup):
    def session(self, row: TaskRow) -> Session:
        """Sets up a run whose two versions are the row's pair, ready for the judge's votes."""
        fields = row.fields
        session = super().session(row._replace(fields={"request": fields.get("input") or fields["request"]}))
        first, second = (Version(text=text, words=counting.words(text), checked=True) for text in _texts(row))
        # As for two texts of the user's own, the recipe's default requirements do not apply.
        task = session.run.task
        task = task._with(recipe=task.recipe._with(require=()))
        checker = self.executor.checker(task)
        pair = (first, second._with(round=1, rival=0))
        return Session(
            session.run._with(task=task, brief=checker.brief, versions=pair, best=0), self.models, checker
        )


def _one_model(options: dict[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the options with the judge's model as the only one, so that no other is opened."""
    choices = (own.get("judge_model"), own.get("model"), options.get("judge_model"), options.get("model"))
    others = {name: value for name, value in options.items() if not name.endswith("_model")}
    return {**others, "model": next(filter(None, choices), None)}


def _vet(row: TaskRow) -> None:
    """Raises UsageError if a row is not a labelled pair with its input."""
    if "input" not in row.fields and "request" not in row.fields:
        raise UsageError("it has no input. Give the request that both outputs answer.")
    if row.fields.get("label", "").lower() not in _LABELS:
        raise UsageError("its label is not 1 or 2. Give the number of the better output.")


def _both_orders(run: Run) -> Step | None:
    """Returns the next step of a run that only asks the judge for its two votes."""
    if run.stop_reason:
        return None
    return (
        plan.prepared(run, Step("judge", 1, 1))
        if len(run.versions[1].votes) < 2
        else Step("stop", reason="done")
    )


def _texts(row: TaskRow) -> tuple[str, str]:
    return row.fields.get("output_1", ""), row.fields.get("output_2", "")


def _better(row: TaskRow) -> int:
    return _LABELS[row.fields["label"].lower()]


def _outcome(run: Run, better: int) -> str:
    """Names how the judge's two votes stand to the label, which is the index of the better text."""
    choices = [vote.prefers for vote in run.versions[1].votes]
    if len(choices) < 2 or "neither" in choices:
        return "undecided"
    if choices[0] != choices[1]:
        return "follows_position"
    return "right" if choices[0] == ("incumbent", "candidate")[better] else "wrong"


def _shorter(row: TaskRow) -> str:
    """Names how picking the shorter text stands to the label: right, wrong or undecided."""
    lengths = [len(text.strip()) for text in _texts(row)]
    if lengths[0] == lengths[1]:
        return "undecided"
    return "right" if lengths[_better(row)] == min(lengths) else "wrong"


def _figures(said: list[str], *more: str) -> dict[str, Any]:
    """Counts a judge's outcomes of each kind, with its rate of right answers and that rate's interval."""
    counts = Counter(said)
    return {
        **{name: counts[name] for name in ("right", "wrong", "undecided", *more)},
        "right_rate": counts["right"] / len(said) if said else None,
        "interval": wilson(counts["right"], len(said)),
    }

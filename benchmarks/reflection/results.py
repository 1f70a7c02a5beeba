"""Each task's outcome as a line of ids and numbers, and the figures that follow from those lines."""

from pathlib import Path

from benchmarks.reflection.tasks import rows_of
from benchmarks.report import Figures
from redraft.core.history import incumbent, restorations
from redraft.core.record import Run
from redraft.runs.eval.outcomes import Outcomes
from redraft.runs.eval.report import TaskOutcome, compare_arms, report
from redraft.runs.eval.statistics import wilson


class Outcome(TaskOutcome):
    corrected: bool
    """The result of `gated` holds a correction that was made without a model."""


def of(outcomes: Outcomes) -> list[Outcome]:
    corrected = {
        row.id: any(run.settings.strategy == "gated" and _is_corrected(run) for run, _ in runs if run.text)
        for row, runs in outcomes
    }
    return [Outcome(**task.model_dump(), corrected=corrected[task.id]) for task in report(outcomes).outcomes]


def _is_corrected(run: Run) -> bool:
    return bool(incumbent(run).fixes) and not restorations(run, incumbent(run))


def read(path: Path) -> list[Outcome]:
    return [Outcome.model_validate(row) for row in rows_of(path)] if path.exists() else []


def add(path: Path, outcomes: list[Outcome]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(outcome.model_dump_json() + "\n" for outcome in outcomes)


def show(name: str, tasks: list[Outcome], figures: Figures) -> None:
    arms, count = list(tasks[0].results), len(tasks)
    passed = {arm: sum(task.results[arm] for task in tasks) for arm in arms}
    fixed = {arm: sum(task.results[arm] > task.drafts[arm] for task in tasks) for arm in arms}
    broken = {arm: sum(task.results[arm] < task.drafts[arm] for task in tasks) for arm in arms}
    tokens = {arm: sum(task.tokens[arm] for task in tasks) for arm in arms}
    a_pass = {arm: tokens[arm] / passed[arm] if passed[arm] else float("inf") for arm in arms}
    columns = ["Passed", "95% interval", "Fixed", "Broken", "Tokens a task", "Tokens a pass"]
    print(f"\n| {name}, {count} tasks | {' | '.join(columns)} |")
    print("|---" * 7 + "|")
    for arm in arms:
        low, high = wilson(passed[arm], count)
        print(
            f"| `{arm}` | {passed[arm]} ({passed[arm] / count:.0%}) | {low:.0%} to {high:.0%} | {fixed[arm]} "
            f"| {broken[arm]} | {tokens[arm] / count:,.0f} | {a_pass[arm]:,.0f} |"
        )
    print()
    if not {"single", "classic", "best-of", "gated"} <= set(arms):
        return
    for other in ("single", "classic", "best-of"):
        print(compare_arms("gated", other, [(t.results["gated"], t.results[other]) for t in tasks]).sentence)
    by_program = sum(task.corrected and task.results["gated"] > task.drafts["gated"] for task in tasks)
    figures.note("fixed by gated with a correction that needed no model", f"{by_program} of {fixed['gated']}")
    draft = 100 * passed["single"] / count
    wanted = {"code": draft + 10, "repair": 62.5, "briefs": min(draft + 20, 90), "cutting": 80}[name]
    figures.at_least("passed by gated", 100 * passed["gated"] / count, wanted, "%")
    lead = int(name in ("repair", "cutting"))
    figures.at_least("tasks ahead of best-of", passed["gated"] - passed["best-of"], lead)
    figures.at_most("drafts broken", broken["gated"], 0)
    if name != "cutting":
        figures.at_most("tokens a pass, over classic's", a_pass["gated"] / a_pass["classic"], 0.5)

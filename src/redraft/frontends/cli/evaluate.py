"""`redraft eval`: does reflection pay on these tasks, and can this judge be trusted?"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redraft.frontends.cli import batch, output, params

if TYPE_CHECKING:
    from redraft.runs.batch.status import BatchStatus
    from redraft.runs.eval.judges import JudgeReport
    from redraft.runs.eval.report import EvalReport

_ARMS = params.group(
    "Eval",
    arm=(
        list[str],
        "OPTIONS",
        "Such as strategy=classic,rounds=1 or recipe=FILE or model=M. Default: every strategy.",
    ),
    json=(bool, "", "Print the report as JSON."),
    html=(Path, "FILE", "Write the report, with a plot and every receipt, as one page."),
)


@params.command("eval", batch.TASKS, _ARMS, *batch.KEYWORDS, params.only(params.OUTPUT, "quiet"))
def evaluate(tasks: Path, **flags: Any) -> int:
    """Compare strategies, recipes or models on your tasks, or test a judge on labelled pairs."""
    from redraft.core.blocking import wait_for
    from redraft.files.secrets.masking import redact
    from redraft.report.layout.evaluation import evaluation_receipt
    from redraft.report.terminal import print_receipt

    options = batch.options_from(tasks, flags)
    with batch.watched(options, flags, "run") as status:
        report, page = wait_for(_report(tasks, options, flags, status))
    if flags["json"]:
        output.put(redact(output.as_json(report)))
    elif str(flags["html"]) != "-":
        print_receipt(output.console(stderr=False), evaluation_receipt(report))
    saved = page is None or output.write_file(flags["html"], lambda: redact(page))
    if status.interrupted:
        return output.INTERRUPTED
    if status.bad_input or not saved:
        return output.BAD_USAGE
    if not status.left:
        return 0
    return output.CHECK_FAILED if status.out_of_budget else output.MODEL_FAILED


async def _report(
    path: Path, options: Mapping[str, Any], flags: Mapping[str, Any], status: BatchStatus
) -> tuple[EvalReport | JudgeReport, str | None]:
    """Runs the eval, or the judges' test for labelled pairs, and returns its report and any page."""
    from redraft.runs.batch.task_file import TaskFile
    from redraft.runs.eval.evaluation import evaluated
    from redraft.runs.eval.judges import judge_report, judged
    from redraft.runs.eval.report import report

    with TaskFile(path, options.get("encoding")) as file:
        pairs = "output_1" in file.columns()
        async with (judged if pairs else evaluated)(file, flags["arm"] or (), options, status) as outcomes:
            found = judge_report(outcomes) if pairs else report(outcomes)
            if not flags["html"]:
                return found, None
            from redraft.report import html
            from redraft.report.layout.evaluation import evaluation_receipt

            return found, html.page(evaluation_receipt(found, outcomes))

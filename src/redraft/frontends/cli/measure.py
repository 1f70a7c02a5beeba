"""`redraft check` and `redraft compare`."""

from pathlib import Path
from typing import Any

from redraft.frontends.cli import output, params

_ASKED = {
    **params.group(
        "Start", request=(str, "TEXT", "What was asked for. Its limits and examples become checks.")
    ),
    **params.RECIPE,
    **params.only(params.START, "function", "guide"),
    **params.EVIDENCE,
}
_CRITIC = {**params.only(params.ROLES, "critic_model"), **params.CALLS}
_JUDGE = {**params.only(params.ROLES, "judge_model"), **params.CALLS}
_OUTPUT = params.only(params.OUTPUT, "json", "quiet", "verbose")
_FILE = params.argument("file", "FILE", "The text or code. - reads stdin.", type=Path)
_BEFORE = params.argument("before", "BEFORE", "The version that you have.", type=Path)
_AFTER = params.argument("after", "AFTER", "The version that might replace it.", type=Path)


@params.command("check", _FILE, _ASKED, _CRITIC, _OUTPUT)
def check(file: Path, **flags: Any) -> int:
    """Run the checks on a file. No model is needed."""
    from redraft.api import checking
    from redraft.core.blocking import wait_for
    from redraft.report.layout.check import check_receipt
    from redraft.report.terminal import print_receipt

    result = wait_for(checking.acheck(file, _keywords(flags, _CRITIC, file), output.refuse))
    if flags["json"]:
        output.put(output.as_json(result))
    elif not flags["quiet"]:
        print_receipt(output.console(stderr=False), check_receipt(result, brief=not flags["verbose"]))
    return _exit_status(result.error, result.passed)


@params.command("compare", _BEFORE, _AFTER, _ASKED, params.PROBES, _JUDGE, _OUTPUT)
def compare(before: Path, after: Path, **flags: Any) -> int:
    """Say whether a change is better, on what evidence. No model is needed."""
    from redraft.api import checking
    from redraft.core.blocking import wait_for
    from redraft.report.layout.check import comparison_receipt
    from redraft.report.terminal import print_receipt

    keywords = {**_keywords(flags, _JUDGE, before, after), "probes": flags["probe"]}
    result = wait_for(checking.acompare(before, after, keywords, output.refuse))
    if flags["json"]:
        output.put(output.as_json(result))
    elif not flags["quiet"]:
        print_receipt(output.console(stderr=False), comparison_receipt(result, brief=not flags["verbose"]))
    return _exit_status(result.error, result.verdict in ("better", "same"))


def _keywords(flags: dict[str, Any], model: params.Group, *files: Path) -> dict[str, Any]:
    """Returns the API's keywords from the flags, reading the request from standard input if it is `-`."""
    keywords = params.keywords(flags, _ASKED, model)
    params.input_files(flags, *files, request=flags["request"])
    if flags["request"] == "-":
        keywords["request"] = params.piped_request(flags)
    return keywords


def _exit_status(error: str | None, good: bool) -> int:
    """Returns the exit status of a check or a comparison, and prints its error if it has one."""
    if error:
        output.complain(error)
        return output.MODEL_FAILED
    return 0 if good else output.CHECK_FAILED

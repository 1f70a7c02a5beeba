"""`redraft check` and `redraft compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from redraft.frontends.cli import flags as groups
from redraft.frontends.cli import output

_ASKED = {
    **groups.group(
        "Start", request=(str, "TEXT", "What was asked for. Its limits and examples become checks.")
    ),
    **groups.RECIPE,
    **groups.only(groups.START, "function", "guide"),
    **groups.EVIDENCE,
}
_CRITIC = {**groups.only(groups.ROLES, "critic_model"), **groups.CALLS}
_JUDGE = {**groups.only(groups.ROLES, "judge_model"), **groups.CALLS}
_OUTPUT = groups.only(groups.OUTPUT, "json", "quiet", "verbose")


@groups.taking(_ASKED, _CRITIC, _OUTPUT)
def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The text or code. - reads stdin.")],
    **flags: Any,
) -> int:
    """Run the checks on a file. No model is needed."""
    from redraft.api import checking
    from redraft.core.blocking import wait_for
    from redraft.report.terminal import print_check

    result = wait_for(checking.acheck(file, _keywords(flags, _CRITIC, file), output.refuse))
    if flags["json"]:
        output.put(output.as_json(result))
    elif not flags["quiet"]:
        print_check(output.console(stderr=False), result, verbose=flags["verbose"])
    return _status(result.error, result.passed)


@groups.taking(_ASKED, groups.PROBES, _JUDGE, _OUTPUT)
def compare(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="The version that you have.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="The version that might replace it.")],
    **flags: Any,
) -> int:
    """Say whether a change is better, on what evidence. No model is needed."""
    from redraft.api import checking
    from redraft.core.blocking import wait_for
    from redraft.report.terminal import print_comparison

    keywords = {**_keywords(flags, _JUDGE, before, after), "probes": flags["probe"]}
    result = wait_for(checking.acompare(before, after, keywords, output.refuse))
    if flags["json"]:
        output.put(output.as_json(result))
    elif not flags["quiet"]:
        print_comparison(output.console(stderr=False), result, result.language, verbose=flags["verbose"])
    return _status(result.error, result.verdict in ("better", "same"))


def _keywords(flags: dict[str, Any], model: groups.Group, *files: Path) -> dict[str, Any]:
    keywords = groups.keywords(flags, _ASKED, model)
    groups.input_files(flags, *files, request=flags["request"])
    if flags["request"] == "-":
        keywords["request"] = groups.piped_request(flags)
    return keywords


def _status(error: str | None, good: bool) -> int:
    if error:
        output.complain(error)
        return output.MODEL_FAILED
    return 0 if good else output.CHECK_FAILED

"""Findings that were stored before they had typed fields say what they are only by their name."""

from typing import Any

_COUNTS = ("words", "characters", "sentences", "paragraphs", "bullets", "lines")
_KIND_OF = {name: name for name in (*_COUNTS, "memory", "recursion", "lint")} | {
    "speed": "time",
    "kept": "edit",
}


def typed(findings: Any) -> Any:
    """Gives each stored finding that has no `kind` the one that its check's name implies."""
    if not isinstance(findings, list | tuple):
        return findings
    return [
        {"kind": _KIND_OF.get(str(finding.get("check"))), **finding} if isinstance(finding, dict) else finding
        for finding in findings
    ]

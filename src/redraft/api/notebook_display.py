"""The records that users are handed, joined to the view that displays them in a notebook."""

from redraft.core.record import CheckResult, Comparison, Displayed, Run
from redraft.core.review import Review

__all__ = ["CheckResult", "Comparison", "Review", "Run"]


def _as_html(record: Run | CheckResult | Comparison | Review) -> str:
    from redraft.report.html import notebook

    return notebook(record)


Displayed._as_html = _as_html

"""The records that users are handed, joined to the view that displays them in a notebook."""

from redraft.core.record import CheckResult, Comparison, Displayed, Run
from redraft.core.review import Review

__all__ = ["CheckResult", "Comparison", "Review", "Run"]


def _as_html(record: Run | CheckResult | Comparison | Review) -> str:
    """Renders a record's receipt as HTML for a notebook."""
    from redraft.report.html import notebook
    from redraft.report.layout.check import check_receipt, comparison_receipt
    from redraft.report.layout.review import review_receipt
    from redraft.report.layout.run import run_receipt

    match record:
        case Run():
            return notebook(run_receipt(record))
        case CheckResult():
            return notebook(check_receipt(record))
        case Comparison():
            return notebook(comparison_receipt(record))
        case Review():
            return notebook(review_receipt(record))


Displayed._as_html = _as_html

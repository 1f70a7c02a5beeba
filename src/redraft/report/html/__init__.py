"""The HTML view: no script, no ids, no inline styles, and no rule that reaches outside a receipt."""

from redraft.core import history
from redraft.core.record import CheckResult, Comparison, Run
from redraft.core.review import Review
from redraft.report import review, summaries
from redraft.report.html.plot import plots
from redraft.report.html.rendering import macros, render, stylesheet, whole_page
from redraft.report.html.texts import Texts
from redraft.report.offer import Offer
from redraft.report.safe import one_line
from redraft.report.two_runs import two_runs

__all__ = [
    "changes",
    "fragment",
    "notebook",
    "page",
    "panels",
    "result_text",
    "review_page",
    "side_by_side",
    "stylesheet",
]


def fragment(run: Run) -> str:
    """One receipt, to embed in a page that holds `stylesheet()`."""
    return _receipt(run, place="embedded")


def page(run: Run) -> str:
    """A whole file that loads nothing."""
    return whole_page(one_line(run.task.request, 60), _receipt(run, place="page"))


def review_page(found: Review) -> str:
    return whole_page("Review", _review(found, "page"))


def notebook(shown: Run | CheckResult | Comparison | Review) -> str:
    """A cell's output, with its own styles, in the notebook's theme."""
    if isinstance(shown, Run):
        body = _receipt(shown, place="notebook")
    elif isinstance(shown, Review):
        body = _review(shown, "notebook")
    elif isinstance(shown, CheckResult):
        body = render("check", result=shown, summary=summaries.check_summary(shown))
    else:
        summary = summaries.comparison_summary(shown, shown.language)
        body = render("comparison", comparison=shown, summary=summary, texts=Texts(shown.language))
    return f"<style>{stylesheet()}</style>{body}"


def panels(run: Run) -> dict[str, str]:
    """A receipt in parts, for the server's page, which holds `stylesheet("desk")`."""
    desk, summary = macros("desk"), summaries.summary(run)
    return {
        "verdict": desk.verdict(run, summary),
        "text": result_text(run),
        "doubts": desk.doubts(run, summary),
        "evidence": _receipt(run, place="desk"),
        "inputs": desk.inputs(run),
    }


def result_text(run: Run) -> str:
    return str(macros("desk").text(run, Texts(run.task.language)))


def changes(offer: Offer) -> list[str]:
    """Each change, with what the checks say of it."""
    desk, texts = macros("desk"), Texts(offer.language)
    return [desk.change(change, offer, texts) for change in offer.changes]


def side_by_side(first: Run, second: Run) -> str:
    both = two_runs(first, second)
    return render("two_runs", both=both, texts=Texts(both.language), words=Texts(None))


def _receipt(run: Run, place: str) -> str:
    texts = Texts(run.task.language)
    return render(
        "run",
        run=run,
        changes=history.changes(run) if run.best else [],
        place=place,
        summary=summaries.summary(run),
        texts=texts,
        plots=plots(run),
    )


def _review(found: Review, place: str) -> str:
    said = {"head": review.headline(found), "groups": review.groups(found), "footing": review.footing(found)}
    return render("review", review=found, place=place, **said)

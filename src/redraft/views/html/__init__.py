"""The HTML view: no script, no ids, no inline styles, and no rule that reaches outside a receipt."""

from redraft.core.record import CheckResult, Comparison, Run
from redraft.views import summaries
from redraft.views.html.plot import plot
from redraft.views.html.rendering import render, stylesheet, whole_page
from redraft.views.html.texts import Texts
from redraft.views.safe import one_line

__all__ = ["fragment", "notebook", "page", "stylesheet"]


def fragment(run: Run) -> str:
    """One receipt, to embed in a page that holds `stylesheet()`."""
    return _receipt(run, place="embedded")


def page(run: Run) -> str:
    """A whole file that loads nothing."""
    return whole_page(one_line(run.task.request, 60), _receipt(run, place="page"))


def notebook(shown: Run | CheckResult | Comparison) -> str:
    """A cell's output, with its own styles, in the notebook's theme."""
    if isinstance(shown, Run):
        body = _receipt(shown, place="notebook")
    elif isinstance(shown, CheckResult):
        body = render("check", result=shown, summary=summaries.check_summary(shown))
    else:
        summary = summaries.comparison_summary(shown, shown.language)
        body = render("comparison", comparison=shown, summary=summary, texts=Texts(shown.language))
    return f"<style>{stylesheet()}</style>{body}"


def _receipt(run: Run, place: str) -> str:
    texts = Texts(run.task.language)
    return render("run", run=run, place=place, summary=summaries.summary(run), texts=texts, growth=plot(run))

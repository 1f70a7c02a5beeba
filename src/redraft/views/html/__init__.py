"""The HTML view: no script, no ids, no inline styles, and no rule that reaches outside a receipt."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from redraft.core.record import CheckResult, Comparison, Run
from redraft.views import diff, opinions, points, reading, wording
from redraft.views.html.plot import plot
from redraft.views.html.texts import Texts
from redraft.views.safe import one_line, plain

__all__ = ["fragment", "notebook", "page", "stylesheet"]

_PAGE_STYLE = """
html { color-scheme: light dark; background: light-dark(#f3f2ee, #101215); }
body { margin: 0; }
main { max-width: 1080px; margin: auto; padding: clamp(0px, 5vw - 24px, 36px); }
@media print { html { color-scheme: light; background: none; } main { max-width: none; padding: 0; } }
"""


@cache
def stylesheet() -> str:
    """The CSS for any number of fragments. They are light or dark as the host's `color-scheme` is."""
    folder = files(__name__) / "styles"
    return "".join((folder / f"{name}.css").read_text("utf-8") for name in ("base", "receipt", "texts"))


def fragment(run: Run) -> str:
    """One receipt, to embed in a page that holds `stylesheet()`."""
    return _receipt(run, place="embedded")


def page(run: Run) -> str:
    """A whole file that loads nothing."""
    style = _PAGE_STYLE + stylesheet()
    return _render(
        "page",
        title=" · ".join(filter(None, (one_line(run.task.request, 60), "redraft"))),
        style=Markup(style),
        digest=b64encode(sha256(style.encode()).digest()).decode(),
        receipt=Markup(_receipt(run, place="page")),
    )


def notebook(shown: Run | CheckResult | Comparison) -> str:
    """A cell's output, with its own styles, in the notebook's theme."""
    if isinstance(shown, Run):
        body = _receipt(shown, place="notebook")
    elif isinstance(shown, CheckResult):
        body = _render("check", result=shown, summary=reading.check_summary(shown))
    else:
        summary = reading.comparison_summary(shown, shown.language)
        body = _render("comparison", comparison=shown, summary=summary, texts=Texts(shown.language))
    return f"<style>{stylesheet()}</style>{body}"


def _receipt(run: Run, place: str) -> str:
    texts = Texts(run.task.language)
    return _render("run", run=run, place=place, summary=reading.summary(run), texts=texts, growth=plot(run))


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.html").render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.globals.update(
        diff=diff, opinions=opinions, points=points, reading=reading, wording=wording, one_line=one_line
    )
    return environment

"""The templates, the styles, and the frame that makes a whole page of a body."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from redraft.report import account, diff, feedback, formatting, opinions, summaries, two_runs
from redraft.report.safe import one_line, plain

_PACKAGE = "redraft.report.html"
_PAGE_STYLE = """
html { color-scheme: light dark; background: light-dark(#f3f2ee, #101215); }
body { margin: 0; }
main { max-width: 1080px; margin: auto; padding: clamp(0px, 5vw - 24px, 36px); }
@media print { html { color-scheme: light; background: none; } main { max-width: none; padding: 0; } }
"""


@cache
def stylesheet(*more: str) -> str:
    """The CSS for any number of fragments. They are light or dark as the host's `color-scheme` is."""
    folder, names = files(_PACKAGE) / "styles", ("base", "receipt", "texts", *more)
    return "".join((folder / f"{name}.css").read_text("utf-8") for name in names)


def whole_page(title: str, body: str, *more_styles: str) -> str:
    """A file that loads nothing. `body` is trusted markup."""
    style = _PAGE_STYLE + stylesheet(*more_styles)
    digest = b64encode(sha256(style.encode()).digest()).decode()
    title = " · ".join(filter(None, (title, "redraft")))
    return render("page", title=title, style=Markup(style), digest=digest, receipt=Markup(body))


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.html").render(values)


def macros(template: str) -> Any:
    return _environment().get_template(f"{template}.html").module


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.globals.update(
        UNCHECKED=account.UNCHECKED,
        UNDONE=account.UNDONE,
        HELD_BACK=account.HELD_BACK,
        diff=diff,
        two_runs=two_runs,
        opinions=opinions,
        feedback=feedback,
        summaries=summaries,
        formatting=formatting,
        one_line=one_line,
    )
    return environment

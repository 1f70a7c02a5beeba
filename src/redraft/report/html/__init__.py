"""Draws a tree of blocks as HTML: no script, ids or inline styles, and no rule that reaches outside it."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from redraft.report import diff, formatting
from redraft.report.blocks import Receipt
from redraft.report.html.texts import code_lines, prose
from redraft.report.safe import one_line, plain
from redraft.text.plurals import plural

Host = Literal["page", "notebook", "embedded", "panel", "change"]
"""This says where a receipt stands. The last two are parts of the server's page."""

_PAGE_STYLE = """
html { color-scheme: light dark; background: light-dark(#f3f2ee, #101215); }
body { margin: 0; }
main { max-width: 1080px; margin: auto; padding: clamp(0px, 5vw - 24px, 36px); }
@media print { html { color-scheme: light; background: none; } main { max-width: none; padding: 0; } }
"""


def fragment(receipt: Receipt, host: Host = "embedded") -> str:
    """Draws a receipt, to embed in a page that holds `stylesheet()`."""
    if not receipt.blocks:
        return ""
    return _environment().get_template("receipt.html").render(root=receipt, host=host)


def page(receipt: Receipt) -> str:
    """Draws a receipt as a whole file that loads nothing."""
    style = _PAGE_STYLE + stylesheet()
    return (
        _environment()
        .get_template("page.html")
        .render(
            title=" · ".join(filter(None, (one_line(receipt.title, 60), "redraft"))),
            style=Markup(style),
            digest=b64encode(sha256(style.encode()).digest()).decode(),
            receipt=Markup(fragment(receipt, "page")),
        )
    )


def notebook(receipt: Receipt) -> str:
    """Draws a receipt as a cell's output, with its own styles, in the notebook's theme."""
    return f"<style>{stylesheet()}</style>{fragment(receipt, 'notebook')}"


@cache
def stylesheet(*more: str) -> str:
    """Returns the CSS for any number of fragments, which are light or dark as their host is."""
    folder, names = files(__name__) / "styles", ("base", "receipt", "texts", *more)
    return "".join((folder / f"{name}.css").read_text("utf-8") for name in names)


@cache
def _environment() -> Environment:
    """Sets up the templates, so that every value is escaped and stripped of control characters."""
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.globals.update(
        kind_of=lambda block: type(block).__name__,
        diff=diff,
        formatting=formatting,
        plural=plural,
        one_line=one_line,
        code_lines=code_lines,
        prose=prose,
    )
    return environment

"""The HTML view."""

from html import escape

from redraft.core.record import CheckResult, Comparison, Run
from redraft.views.markdown import markdown


def stylesheet() -> str:
    return ".redraft { white-space: pre-wrap }"


def fragment(run: Run) -> str:
    return f'<div class="redraft">{escape(markdown(run))}</div>'


def page(run: Run) -> str:
    return f'<!doctype html><meta charset="utf-8"><style>{stylesheet()}</style>{fragment(run)}'


def notebook(shown: Run | CheckResult | Comparison) -> str:
    return (
        f"<pre>{escape(markdown(shown) if isinstance(shown, Run) else shown.model_dump_json(indent=2))}</pre>"
    )

"""What a caller can see of the objects of well-known libraries: rows, frames, responses and queries.

None of these libraries is imported. An object is known by the classes that it derives from. While a test is
running, looking must be `passive`: no query is run, and nothing lazy is loaded.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from .unpatched import real

_MOST_ROWS, _MOST_CELLS = 60, 2000
_IDLE_HEADERS = {"date", "content-length", "etag", "expires", "last-modified", "set-cookie", "vary", "server"}


class LibraryView(NamedTuple):
    """What a caller can see of a library's object, as plain values."""

    name: str
    content: Any = None
    """Plain values that stand for it. With neither this nor `fields`, nothing of it can be seen."""
    fields: dict[str, Any] | None = None
    """The attributes of a row, as far as they happen to be loaded."""
    is_whole: bool = False
    """The `fields` are all that it has, so one that goes missing is a difference."""


def lineage(kind: Any) -> frozenset[str]:
    """Names each class that it derives from by its top package, as in "django.Model"."""
    return _lineage(kind)


@lru_cache(maxsize=2048)
def _lineage(kind: Any) -> frozenset[str]:
    return frozenset(f"{str(base.__module__).partition('.')[0]}.{base.__name__}" for base in kind.__mro__)


def flush_sessions(values: Iterable[Any]) -> list[Any]:
    """Has the SQLAlchemy sessions among some values write out their pending rows, and returns them."""
    sessions = [each for each in values if "sqlalchemy.Session" in lineage(type(each))]
    for session in sessions:
        session.flush()
    return sessions


def is_row(value: Any) -> bool:
    """Says whether a value is an instance of a model of Django or SQLAlchemy."""
    return "django.Model" in lineage(type(value)) or hasattr(type(value), "_sa_class_manager")


def is_record(value: Any) -> bool:
    """Says whether a value is an instance of a dataclass, or of a model of Pydantic."""
    return hasattr(type(value), "__dataclass_fields__") or "pydantic.BaseModel" in lineage(type(value))


def shown(value: Any, *, passive: bool) -> LibraryView | None:
    """Returns None for an object of no library that is known here."""
    if is_row(value):
        return _row(value)
    show = _way_to_show(lineage(type(value)))
    return show(value, passive) if show else None


@lru_cache(maxsize=2048)
def _way_to_show(kinds: frozenset[str]) -> Callable[[Any, bool], LibraryView] | None:
    """Returns the function that shows objects derived from those classes, if there is one."""
    return next((show for name, show in _WAYS.items() if name in kinds), None)


def _opaque(value: Any, passive: bool) -> LibraryView:
    """Shows an object by the name of its type alone."""
    return LibraryView(type(value).__name__)


def _row(value: Any) -> LibraryView:
    """Shows an ORM's row by its loaded columns, without its relationships."""
    kind, held = type(value), vars(value)
    if hasattr(kind, "_sa_class_manager"):
        related = set(kind._sa_class_manager.mapper.relationships.keys())
    else:
        related = set()
    fields = {name: each for name, each in held.items() if name[0] != "_" and name not in related}
    return LibraryView(kind.__name__, fields=fields)


def _queryset(value: Any, passive: bool) -> LibraryView:
    """Shows a Django queryset by its first rows, sorted if it has no order of its own."""
    if passive:
        return LibraryView("QuerySet")
    rows = list(value.all()[:_MOST_ROWS])
    return LibraryView("QuerySet", rows if value.ordered else sorted(rows, key=_identity))


def _identity(row: Any) -> str:
    """Returns a row's primary key as text, to sort by."""
    return repr(getattr(row, "pk", row))


def _result(value: Any, passive: bool) -> LibraryView:
    """Shows a cursor or a query by its first rows, unless reading them would use it up for the test."""
    return LibraryView("rows", None if passive else list(islice(value, _MOST_ROWS)))


def _lazy_text(value: Any, passive: bool) -> LibraryView:
    """Shows Django's lazily translated text, which is worked out only in a fork."""
    return LibraryView("lazy text", None if passive else str(value))


def _lazy_object(value: Any, passive: bool) -> LibraryView:
    """Shows nothing of a lazy proxy, since any look would wake it."""
    return LibraryView("lazy object")


def _form(value: Any, passive: bool) -> LibraryView:
    """Shows a Django form by its HTML and its errors."""
    if passive:
        return LibraryView("form")
    errors = {name: list(messages) for name, messages in value.errors.items()}
    return LibraryView("form", {"html": _body(str(value).encode(), "html"), "errors": errors})


def _django_field(value: Any, passive: bool) -> LibraryView:
    """Shows the field of a Django model by its class and its rules, without its wording."""
    _, kind, _, options = getattr(value, "field", value).deconstruct()
    rules = {name: each for name, each in options.items() if name not in ("verbose_name", "help_text")}
    rules["validators"] = [getattr(each, "_constructor_args", each) for each in rules.get("validators", ())]
    return LibraryView("field", {"kind": kind, **rules})


def _sqlalchemy_attribute(value: Any, passive: bool) -> LibraryView:
    """Shows a mapped attribute of SQLAlchemy by its column's type and constraints."""
    columns = [] if passive else getattr(value.property, "columns", [])
    if not columns:
        return LibraryView("attribute")
    column, default = columns[0], getattr(columns[0].default, "arg", None)
    about = {"type": str(column.type), "nullable": column.nullable, "unique": bool(column.unique)}
    return LibraryView("column", {**about, "default": None if callable(default) else default})


def _ends(value: Any, width: int) -> Any:
    """Returns a pandas object whole, or its first and last rows if it has too many cells."""
    half = max(_MOST_CELLS // max(width, 1) // 2, 3)
    return value if len(value) <= 2 * half else value.take([*range(half), *range(-half, 0)])


def _frame(value: Any, passive: bool) -> LibraryView:
    """Shows a DataFrame by its columns, index and cells. A long one also gets its columns' sums."""
    part = _ends(value, value.shape[1])
    cells = {f"{name}": _cells(part.iloc[:, at]) for at, name in enumerate(part.columns[:40])}
    content: dict[str, Any] = {
        "columns": [str(name) for name in value.columns],
        "data": cells,
        "index": _cells(part.index),
    }
    if part is not value:
        content.update(rows=len(value), sums=value.select_dtypes("number").sum().tolist())
    return LibraryView("DataFrame", content)


def _series(value: Any, passive: bool) -> LibraryView:
    """Shows a Series by its index and cells. A long one also gets its length and its sum."""
    part = _ends(value, 2)
    content = {"data": _cells(part), "index": _cells(part.index)}
    if part is not value:
        return LibraryView(
            "Series", {**content, "rows": len(value), "sum": value.dtype.kind in "fiu" and value.sum()}
        )
    return LibraryView("Series", content)


def _index(value: Any, passive: bool) -> LibraryView:
    return LibraryView("Index", _cells(_ends(value, 1)))


def _cells(column: Any) -> list[Any]:
    """Returns a pandas column or index as a list, with dates and durations as text."""
    if column.dtype.kind in "mM":
        return list(column.astype(str))
    return list(column.tolist())


def _array(value: Any, passive: bool) -> LibraryView:
    """Shows a numpy array by its items, or a large one by its shape and a sample."""
    name = f"numpy.ndarray of {value.dtype}"
    if value.size <= 20 * _MOST_CELLS and not (passive and value.size > _MOST_CELLS):
        return LibraryView(name, value.tolist())
    return LibraryView(name, {"shape": value.shape, "sample": value.ravel()[:: value.size // 500].tolist()})


def _body(data: bytes | None, kind: str) -> Any:
    """Decodes a response's body: JSON is parsed, and runs of white space in HTML become one space."""
    if data is None:
        return None
    text = data.decode(errors="backslashreplace")
    if "json" in kind:
        try:
            return real.loads(text)
        except ValueError:
            return text
    return re.sub(r"\s+", " ", text) if "html" in kind else text


def _response(status: int, headers: Any, data: bytes | None, **more: Any) -> LibraryView:
    """Shows an HTTP response by its status, body, telling headers and the names of its cookies."""
    pairs = [(name.lower(), text) for name, text in headers]
    kept = {name: text for name, text in pairs if name not in _IDLE_HEADERS}
    cookies = sorted(text.partition("=")[0] for name, text in pairs if name == "set-cookie")
    content = {"status": status, "body": _body(data, kept.get("content-type", "")), "headers": kept}
    return LibraryView("response", {**content, "cookies": cookies, **more})


def _django_response(value: Any, passive: bool) -> LibraryView:
    if not passive and not getattr(value, "is_rendered", True):
        value.render()
    if value.streaming:
        data = None if passive else b"".join(islice(value.streaming_content, 500))
    else:
        data = value.content if getattr(value, "is_rendered", True) else None
    # Whether the token's cookie is set again depends on how the page happened to be rendered.
    cookies = [("set-cookie", name) for name in value.cookies if name != "csrftoken"]
    storage = getattr(vars(value).get("wsgi_request"), "_messages", None)
    messages = [str(each.message) for each in getattr(storage, "_queued_messages", ())]
    return _response(value.status_code, [*value.items(), *cookies], data, messages=messages)


def _werkzeug_response(value: Any, passive: bool) -> LibraryView:
    is_whole = value.is_sequence or "Content-Length" in value.headers
    readable = not value.direct_passthrough and (is_whole or not passive)
    return _response(value.status_code, value.headers, value.get_data() if readable else None)


def _starlette_response(value: Any, passive: bool) -> LibraryView:
    headers = [(name.decode("latin-1"), text.decode("latin-1")) for name, text in value.raw_headers]
    body = getattr(value, "body", None)
    return _response(value.status_code, headers, None if body is None else bytes(body))


def _httpx_response(value: Any, passive: bool) -> LibraryView:
    return _response(value.status_code, value.headers.multi_items(), vars(value).get("_content"))


def _argument_parser(value: Any, passive: bool) -> LibraryView:
    """Shows what each option takes. The text of its help is wording."""
    facts = ("dest", "nargs", "const", "default", "required")
    options = {
        name: {fact: getattr(action, fact) for fact in facts}
        for action in value._actions
        for name in action.option_strings or [action.dest]
    }
    return LibraryView("parser", fields=options, is_whole=True)


def _application(value: Any, passive: bool) -> LibraryView:
    """Shows the routes of a Starlette or a Flask application, each with the methods that it takes."""
    is_flask = hasattr(value, "url_map")
    routes: dict[str, Any] = {}
    for route in value.url_map.iter_rules() if is_flask else value.routes:
        path = route.rule if is_flask else getattr(route, "path", "")
        routes.update({f"{method} {path}": True for method in getattr(route, "methods", None) or ["ANY"]})
    return LibraryView("application", fields=routes, is_whole=True)


def _command_result(value: Any, passive: bool) -> LibraryView:
    """Shows what Click's or Typer's runner returned: exit code, output and any crash."""
    error = value.exception
    crash = None if error is None or isinstance(error, SystemExit) else type(error).__name__
    return LibraryView("result", {"exit code": value.exit_code, "output": value.output, "crash": crash})


def _process_result(value: Any, passive: bool) -> LibraryView:
    """Shows a finished process by its exit code, output and any crash.

    What it writes to stderr is its log, and a traceback's lines move with any edit.
    """
    errors = value.stderr.decode(errors="replace") if isinstance(value.stderr, bytes) else value.stderr or ""
    is_crash = value.returncode and "Traceback (most recent call last)" in errors
    crash = errors.strip().rpartition("\n")[2].partition(":")[0] if is_crash else None
    output = (
        value.stdout.decode(errors="backslashreplace") if isinstance(value.stdout, bytes) else value.stdout
    )
    return LibraryView("result", {"exit code": value.returncode, "output": output, "crash": crash})


_WAYS: dict[str, Callable[[Any, bool], LibraryView]] = {
    "django.QuerySet": _queryset,
    "django.Promise": _lazy_text,
    "django.LazyObject": _lazy_object,
    "django.BaseForm": _form,
    "django.HttpResponseBase": _django_response,
    "django.DeferredAttribute": _django_field,
    "django.ForwardManyToOneDescriptor": _django_field,
    "sqlalchemy.InstrumentedAttribute": _sqlalchemy_attribute,
    "django.HttpRequest": _opaque,
    "django.BaseManager": _opaque,
    "django.Node": _opaque,
    "django.Combinable": _opaque,
    "sqlalchemy.Row": lambda value, passive: LibraryView("row", tuple(value)),
    "sqlalchemy.Query": _result,
    "sqlalchemy.ResultInternal": _result,
    "sqlalchemy.ClauseElement": _opaque,
    "sqlalchemy.Session": _opaque,
    "sqlite3.Row": lambda value, passive: LibraryView("row", dict(value)),
    "sqlite3.Cursor": _result,
    "pandas.DataFrame": _frame,
    "pandas.Series": _series,
    "pandas.Index": _index,
    "numpy.ndarray": _array,
    "numpy.generic": lambda value, passive: LibraryView(f"numpy.{type(value).__name__}", value.tolist()),
    "werkzeug.Response": _werkzeug_response,
    "werkzeug.LocalProxy": _lazy_object,
    "starlette.Response": _starlette_response,
    "starlette.HTTPConnection": _opaque,
    "httpx.Response": _httpx_response,
    "httpx2.Response": _httpx_response,
    "argparse.ArgumentParser": _argument_parser,
    "starlette.Starlette": _application,
    "flask.Flask": _application,
    "click.Result": _command_result,
    "subprocess.CompletedProcess": _process_result,
    "typer.Result": _command_result,
    "unittest.NonCallableMock": lambda value, passive: LibraryView("mock"),
}

"""Treats a test client's requests as calls, since a view is reached through its framework and not by name."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from . import programs
from .import_hooks import after_import
from .live_calls import PROCESS, Arguments, LiveCall
from .loading import LoadedTree

Enter = Callable[[str, Callable[[], LiveCall]], Any]
"""Takes an entry and a way to read its call. Returns a context manager that has `returns(value)`."""

_VERBS = ("get", "post", "put", "patch", "delete")
_CLIENTS = {
    "django.test.client": ("Client", _VERBS),
    "rest_framework.test": ("APIClient", _VERBS),
    "werkzeug.test": ("Client", _VERBS),
    "starlette.testclient": ("TestClient", _VERBS),
    "httpx": ("AsyncClient", _VERBS),
    "click.testing": ("CliRunner", ("invoke",)),
    "typer.testing": ("CliRunner", ("invoke",)),
}


def install(enter: Enter, tree: LoadedTree) -> None:
    """Has each known test client, and `subprocess.run`, report its calls once it is imported."""
    after_import("subprocess", partial(_wrap_run, enter, tree))
    for module, (name, methods) in _CLIENTS.items():
        after_import(module, partial(_wrap_class, enter, name, methods))


def _wrap_run(enter: Enter, tree: LoadedTree, module: Any) -> None:
    """Watches the programs that tests start with `subprocess.run`, for their status and output."""
    run = module.run

    @wraps(run)
    def watched(*args: Any, **named: Any) -> Any:
        caller: Any = sys._getframe(1)
        caller = caller.f_back if caller.f_globals is vars(module) else caller
        if not (args and tree.is_test(caller.f_code.co_filename)):
            return run(*args, **named)
        with enter(PROCESS, partial(_program, tree, args[0], named)) as call:
            return call.returns(run(*args, **named))

    module.run = watched


def _program(tree: LoadedTree, command: Any, options: Arguments) -> LiveCall:
    """Describes a started program as a call, which a fork can repeat by running it in its own process."""

    def repeat(arguments: Arguments) -> Any:
        own = [name for name, each in list(sys.modules.items()) if tree.is_own(each)]
        return programs.run(arguments["command"], options, own)

    return LiveCall(PROCESS, {"command": command}, repeat)


def _wrap_class(enter: Enter, name: str, methods: tuple[str, ...], module: Any) -> None:
    """Makes those methods of a module's test client report their calls."""
    client = getattr(module, name)
    for method in methods:
        setattr(client, method, _wrapped(enter, f"client:{method}", getattr(client, method)))


def _wrapped(enter: Enter, entry: str, method: Any) -> Any:
    """Returns a client's method, wrapped so that each call of it is watched under that entry."""

    @wraps(method)
    def watched(*args: Any, **named: Any) -> Any:
        with enter(entry, partial(_call, entry, method, args, named)) as call:
            return call.returns(method(*args, **named))

    @wraps(method)
    async def watched_async(*args: Any, **named: Any) -> Any:
        with enter(entry, partial(_call, entry, method, args, named)) as call:
            return call.returns(await method(*args, **named))

    return watched_async if inspect.iscoroutinefunction(method) else watched


def _call(entry: str, method: Any, args: tuple[Any, ...], named: Arguments) -> LiveCall:
    """Names every argument. The first after the client is the `url`, or for a command the `program`."""
    client, *given = args
    parameters = list(inspect.signature(method).parameters.values())[1:]
    names = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    options = {**dict(zip(names[1:], given[1:])), **named}  # noqa: B905
    target = given[0] if given else options.pop(names[0] if names else "path")
    first = "program" if entry == "client:invoke" else "url"

    def repeat(arguments: Arguments) -> Any:
        rest = {name: value for name, value in arguments.items() if name not in ("client", first)}
        if "method" in rest:
            return getattr(arguments["client"], rest["method"])(arguments[first])
        return method(arguments["client"], arguments[first], **rest)

    return LiveCall(entry, {"client": client, first: target, **options}, repeat)

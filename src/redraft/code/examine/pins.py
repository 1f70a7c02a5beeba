"""Finds the dependencies whose versions an edit changes."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_LISTS = re.compile(r"(?:^|/)(?:[\w.-]*(?:requirements|constraints)[\w.-]*|requirements/[^/]+)\.(?:txt|in)$")
_REQUIREMENT = re.compile(r"([A-Za-z][\w.-]*)(?:\[[\w, -]*\])? *((?:[<>=~!]=|[<>@])[^;#\"'\\\n]*)?")
_QUOTED = re.compile(r"""(?m)(?:^[ \t]+|["'])([A-Za-z][\w.-]*(?:\[[\w, -]*\])? *[<>=~!]=+ *\d[^"'\n]*)""")
_OTHER_LOCKS = ("yarn.lock", "pnpm-lock.yaml", "go.mod", "go.sum", "Gemfile.lock", "composer.lock")

Pins = Iterator[tuple[str, str]]


def changed_pins(path: str, old: str, new: str) -> list[str]:
    """Gives a clause for each. One that only came or went is no change of a pin."""
    name = posixpath.basename(path)
    if name in _OTHER_LOCKS:
        return [f"{name} locks other versions"] if set(old.splitlines()) - set(new.splitlines()) else []
    before, after = (_by_name(path, text) for text in (old, new))
    return [
        f"{each} was {' or '.join(sorted(before[each]))} and is now {' or '.join(sorted(after[each]))}"
        for each in before
        if each in after and not before[each] <= after[each]
    ]


def _by_name(path: str, text: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    with suppress(ValueError, TypeError, AttributeError, LookupError, RecursionError):
        for name, version in _pins(path, text):
            found.setdefault(re.sub(r"[-_.]+", "-", name.lower()), set()).add(
                version.replace(" ", "") or "any"
            )
    return found


def _pins(path: str, text: str) -> Pins:
    name = posixpath.basename(path)
    if _LISTS.search(path):
        yield from _requirements(text.splitlines())
    elif name in ("setup.py", "setup.cfg"):
        yield from _requirements(_QUOTED.findall(text))
    elif name in ("pyproject.toml", "Pipfile", "Cargo.toml"):
        yield from _in_tables(tomllib.loads(text))
    elif name in ("package.json", "package-lock.json", "Pipfile.lock"):
        yield from _in_tables(json.loads(text))
    elif name.endswith(".lock"):
        packages = tomllib.loads(text).get("package", ())
        own = {"editable", "virtual"}
        yield from (
            (each["name"], each["version"]) for each in packages if own.isdisjoint(each.get("source", ()))
        )


def _requirements(lines: list[Any]) -> Pins:
    for line in lines:
        if isinstance(line, str) and (found := _REQUIREMENT.match(line.strip())):
            yield found[1], found[2] or ""


def _in_tables(table: dict[str, Any], inside: bool = False) -> Pins:
    for key, value in table.items():
        lists_them = inside or bool(re.search(r"(?i)dependenc|^(?:dev-)?packages$|^default$|^develop$", key))
        if isinstance(value, list) and lists_them:
            yield from _requirements(value)
        elif isinstance(value, str) and inside:
            yield key, value
        elif isinstance(value, dict) and inside and isinstance(value.get("version"), str):
            yield from [(key, value["version"])] if key else []
        elif isinstance(value, dict):
            yield from _in_tables(value, lists_them)

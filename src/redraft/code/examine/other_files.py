"""Sorts the changed files that are not Python into those that something ran and those left untested."""

import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from redraft.code.examine.data_values import changed_values
from redraft.code.examine.lab import ChangeIntent
from redraft.code.examine.pins import changed_pins
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.code.tests.commands import runs_only_python
from redraft.core.effects import Effect
from redraft.core.evidence import Finding
from redraft.core.gains import listed
from redraft.core.review import File
from redraft.files.names import MANIFESTS
from redraft.files.syntax import broken_syntax
from redraft.text.suffixes import is_document, is_program

_TEMPLATES = (".html", ".htm", ".jinja", ".jinja2", ".j2", ".mako", ".tmpl", ".tpl", ".hbs", ".ejs", ".erb")
_COMPILED = (".pyx", ".pxd", ".proto", ".ipynb")
_MOST_OPENED = 200


@dataclass
class OtherFiles:
    """Holds the changed files that are not Python, by whether anything examined them."""

    covered: list[File] = field(default_factory=list)
    listed: list[File] = field(default_factory=list)
    """These were not examined. One that had to be carries the effect that says so."""


def weigh_others(
    sides: Sides,
    intent: ChangeIntent,
    opened: Mapping[str, Collection[str]],
    commands: Mapping[str, Finding],
    stated: Collection[str],
) -> OtherFiles:
    """Says of each changed file that is not Python what examined it, if anything did.

    `opened` gives the passing tests that opened each file. A test lets the `stated` ones differ.
    """
    found, moved = OtherFiles(), _moved(sides)
    covering = _covering(intent, commands)
    paths = sorted({*sides.others, *_unrun_tests(sides, intent, commands)} - {*moved.values()})
    for number, path in enumerate(paths):
        old, new = (_text(sides, side, path) if number < _MOST_OPENED else None for side in (OLD, NEW))
        if harm := _harm(path, old, new, intent):
            found.listed.append(File(path=path, detail=harm.detail, effects=(harm,)))
        elif tests := opened.get(path):
            unasked = None if path in stated else _unasked(path, old, new, intent)
            found.covered.append(_opened(path, len(tests), unasked))
        elif covering and not is_document(path):
            found.covered.append(File(path=path, detail=f"taken to be covered by {covering}"))
        elif path in moved:
            found.listed.append(File(path=path, detail=f"renamed from {moved[path]}"))
        else:
            found.listed.append(_unseen(sides, intent, path, old, new))
    return found


def is_asked_for(sides: Sides, intent: ChangeIntent, path: str) -> bool:
    """Says whether the request names a file, or each of the values that changed in it."""
    if intent.asked.scope.keeps_behaviour:
        return False
    old, new = (_text(sides, side, path) or "" for side in (OLD, NEW))
    names_its_values = bool(changed_values(path, old, new)) and not _unasked(path, old, new, intent)
    return names_its_values or bool(intent.asked.quotes(posixpath.basename(path)))


def _covering(intent: ChangeIntent, commands: Mapping[str, Finding]) -> str:
    """Names what has passed that may have run files of any language."""
    for command, finding in commands.items():
        if finding.status == "pass" and not runs_only_python(command):
            return f"`{command}`"
    return "a check of yours" if intent.vouched else ""


def _unrun_tests(sides: Sides, intent: ChangeIntent, commands: Mapping[str, Finding]) -> list[str]:
    """Lists the edited tests that nothing looks for: other languages, and in a run any not given."""
    edited = [path for path in sides.of_tests if path in intent.paths]
    if not intent.drafts or commands:
        return list(filter(_is_code, edited))
    given = intent.drafts.tests.paths if intent.drafts.tests else set()
    return [path for path in edited if path not in given]


def _opened(path: str, tests: int, unasked: Effect | None) -> File:
    if unasked:
        return File(path=path, detail=unasked.detail, effects=(unasked,))
    return File(path=path, detail=f"opened by {tests} passing {'test' if tests == 1 else 'tests'}")


def _unseen(sides: Sides, intent: ChangeIntent, path: str, old: str | None, new: str | None) -> File:
    status = _status(sides, path, new)
    if not _must_be_run(sides, intent, path, old, new):
        return File(path=path, detail=status)
    effect = _untested(path, intent)
    return File(path=path, detail=f"{status}; {effect.detail}", effects=(effect,))


def _harm(path: str, old: str | None, new: str | None, intent: ChangeIntent) -> Effect | None:
    """Gives the effect of a file that no longer parses, or that pins another version.

    A run has its own check of syntax, which comes before any comparison.
    """
    if intent.drafts or old is None or new is None:
        return None
    if is_program(path) and (fault := broken_syntax(path, old, new)):
        return Effect(kind="crash", where=path, detail=f"{path} no longer parses ({fault})")
    if pins := changed_pins(path, old, new):
        why = "both trees run in one environment, so run your tests with the new version installed"
        return Effect(kind="untested", where=path, detail=f"{listed(pins)}: {why}")
    return None


def _unasked(path: str, old: str | None, new: str | None, intent: ChangeIntent) -> Effect | None:
    """Gives the effect of the changed values in a data file that the request does not name.

    A value in a file that the code reads is a constant like any other.
    """
    if old is None or new is None or posixpath.basename(path) in MANIFESTS:
        return None
    changed = changed_values(path, old, new)
    scope = intent.asked.scope
    if not scope.keeps_behaviour:
        if intent.drafts or intent.asked.quotes(posixpath.basename(path)):
            return None
        changed = {key: told for key, told in changed.items() if key.rpartition(".")[2] not in scope.named}
    return Effect(kind="changed", where=path, detail=listed(changed.values(), "; ")) if changed else None


def _untested(path: str, intent: ChangeIntent) -> Effect:
    commands = intent.commands or intent.task.test_commands
    remedy = "no test command that covers it passes" if commands else "give --test-command"
    if path.endswith(_TEMPLATES) and not commands:
        remedy = "add a test that renders it, or give --test-command"
    where = "" if intent.drafts and not intent.task.drafts else path
    detail = f"nothing that passes has seen {where or 'the new code'} ({remedy})"
    return Effect(kind="untested", where=where, detail=detail)


def _must_be_run(sides: Sides, intent: ChangeIntent, path: str, old: str | None, new: str | None) -> bool:
    if any(tree.entries[path].kind != "file" for tree in sides.trees if path in tree.entries):
        return False
    if old is not None and new is not None and _lines(old) == _lines(new):
        return False
    if intent.drafts:
        return True
    is_migration = path not in sides.trees[OLD] and re.search(r"(?:^|/)migrat\w+/", path)
    return _is_code(path) and not is_migration and not re.match(r"(?:.*/)?docs?/", path)


def _is_code(path: str) -> bool:
    is_template = path.endswith(_TEMPLATES) or (
        "/templates/" in f"/{path}" and "." in posixpath.basename(path)
    )
    is_other_language = is_program(path) and not path.endswith((".py", ".pyi"))
    return (is_template and not path.endswith(".py")) or is_other_language or path.endswith(_COMPILED)


def _moved(sides: Sides) -> dict[str, str]:
    old, new = sides.trees
    gone = {old.entries[path]: path for path in sides.others if path not in new.entries}
    come = (path for path in sides.others if path not in old.entries)
    return {path: gone[new.entries[path]] for path in come if new.entries[path] in gone}


def _status(sides: Sides, path: str, text: str | None) -> str:
    entry = sides.trees[NEW].entries.get(path)
    if entry is None:
        return "deleted"
    if entry.kind not in ("file", "secret"):
        return f"a {entry.kind}"
    if text and "\0" in text[:8000]:
        return "binary"
    return "edited" if path in sides.trees[OLD].entries else "new"


def _text(sides: Sides, side: int, path: str) -> str | None:
    content = sides.trees[side].get(path)
    return None if content is None else content.decode("utf-8-sig", "replace")


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]

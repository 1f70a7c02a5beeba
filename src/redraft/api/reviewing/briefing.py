"""Gathers what the critic is shown of a change: each definition whole, its callers, and a test to go by."""

import ast
import difflib
from collections.abc import Iterator
from dataclasses import dataclass

from redraft.code.engine.results import ChangedDefinition
from redraft.code.examine.probes.placement import tests_in
from redraft.code.examine.results import Examined
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.code.tests.settings import conftests
from redraft.core.effects import Effect
from redraft.core.quoting import join, tagged
from redraft.files.secrets.masking import mask
from redraft.files.secrets.policy import is_secret
from redraft.text.python.definitions import first_line
from redraft.text.python.source import parse
from redraft.text.python.tree import Place
from redraft.text.suffixes import is_document, is_program

# A module up to this size is shown whole, which says more than its parts would.
_SMALL_MODULE = 5_000
_LONGEST_BESIDE, _MOST_CALLERS, _MOST_USED, _MOST_FILES, _AROUND = 2_500, 4, 6, 60, 25
_WHOLE = 10**6

Blocks = dict[str, str]
"""These are texts by their titles. What two subjects share is shown once."""


@dataclass(frozen=True)
class ChangedPart:
    """Stands for one changed definition, or one changed file that is not Python."""

    name: str
    diff: Blocks
    beside: Blocks
    """These give way when the room is short."""


class Briefing:
    """Writes out the parts of a change for the critic's prompts."""

    def __init__(self, sides: Sides, found: Examined) -> None:
        self._sides, self._found = sides, found

    def subjects(self) -> list[ChangedPart]:
        """Lists first what nothing has reached, and last what differs already."""
        ranked = [
            (_urgency(change, effects), self._of_definition(change))
            for change, effects in self._found.definitions
            if change.name and change.path in self._sides.code
        ]
        ranked += [(1, self._of_file(path)) for path in self._other_files()]
        return [subject for _, subject in sorted(ranked, key=lambda pair: pair[0])]

    def is_worth_probing(self) -> bool:
        is_open = (c.status != "added" and not c.crash for c, _ in self._found.definitions if c.name)
        return any(is_open) or any(path in self._sides.trees[OLD] for path in self._other_files())

    def diff_of(self, change: ChangedDefinition) -> str:
        if not change.name:
            return self._diff_of_file(change.path, 3)
        old, new = (self._place(side, change) for side in (OLD, NEW))
        return _diff(old.part.text if old else "", new.part.text if new else "", _WHOLE)

    def set_up(self, room: int) -> str:
        """Shows a test, the fixtures that it can use, and the names of the project's modules."""
        tree = self._sides.trees[OLD]
        path, _, name = self._found.example.partition("::")
        blocks = {}
        if path and (source := self._readable(path, OLD)):
            blocks[f"{path}, a test beside which the probes will lie"] = _one_test(source, name)
            blocks |= {each: self._readable(each, OLD) for each in conftests(tree, path)[:2]}
        modules = [each for each in tree.entries if is_program(each) and "/migrations/" not in each]
        near = sorted(modules, key=lambda each: -self._nearness(each))[:_MOST_FILES]
        blocks["Files of the project"] = " ".join(sorted(near))
        return shown({title: cut(text, room // len(blocks)) for title, text in blocks.items()})

    def source(self, wanted: str) -> str:
        """Gives a file, or with "path:name" one definition. Ignored and secret files are never given."""
        path, _, name = wanted.strip().partition(":")
        text = self._readable(path, NEW)
        if not text:
            return "There is no such file that may be shown."
        module = parse(text) if name and path.endswith(".py") else None
        for node in ast.walk(module) if module else ():
            if isinstance(node, ast.stmt) and getattr(node, "name", "") == name.strip(":").rpartition(".")[2]:
                return "\n".join(text.split("\n")[first_line(node) - 1 : node.end_lineno])
        return text

    def _of_definition(self, change: ChangedDefinition) -> ChangedPart:
        trees, path = self._sides.python, change.path
        title = f"{path} (import it as {trees[NEW].name(path)})"
        place = self._place(NEW, change) or self._place(OLD, change)
        is_small = len(trees[NEW].text(path) or "") <= _SMALL_MODULE
        if is_small or not place:
            diff, beside = {f"The diff of {title}": self._diff_of_file(path, _WHOLE if is_small else 3)}, {}
        else:
            diff = {f"The diff of {change.name} in {title}": self.diff_of(change)}
            beside = {f"The imports of {path}": self._imports(path)}
        changed = {f"{each.path}:{each.name}" for each, _ in self._found.definitions}
        for other in self._around(place) if place else ():
            if other.key not in changed and not (is_small and other.path == path):
                beside[f"{other.part.name} in {other.path}, unchanged"] = cut(
                    other.part.text, _LONGEST_BESIDE
                )
        return ChangedPart(change.name, diff, beside)

    def _around(self, place: Place) -> Iterator[Place]:
        """Gives its class's constructor, its callers, and what it uses."""
        tree, part = self._sides.python[NEW], place.part
        if part.owner and (constructor := tree.find(place.path, f"{part.owner}.__init__")):
            yield constructor
        users = [user for user in tree.leading_to(place, most=20)[1:] if user.part.kind != "import"]
        yield from [user for user in users if user.part.kind != "class"][:_MOST_CALLERS]
        names = [f"{part.owner}{name}" if name[0] == "." else name for name in sorted(part.reads)]
        used = [found for name in (*names, part.owner) if name and (found := tree.find(place.path, name))]
        yield from used[-_MOST_USED:]

    def _of_file(self, path: str) -> ChangedPart:
        text = self._readable(path, NEW)
        diff = self._diff_of_file(path, _WHOLE if len(text) <= _SMALL_MODULE else _AROUND)
        name, tree = path.rpartition("/")[2], self._sides.trees[NEW]
        sources = self._sides.imports[NEW].sources
        readers = [each for each, source in sources.items() if name.encode() in source][:2]
        if is_program(path):
            readers.append(f"{tree.project_of(path)}/package.json".lstrip("/"))
        beside = {each: cut(self._readable(each, NEW), 2 * _LONGEST_BESIDE) for each in readers}
        return ChangedPart(path, {f"The diff of {path}": diff}, beside)

    def _other_files(self) -> list[str]:
        found = self._found
        exercised = {file.path for file in (*found.covered, *(each for each in found.listed if each.effects))}
        paths = (path for path in self._sides.others if path in exercised and not is_document(path))
        return [path for path in paths if self._readable(path, NEW) and not path.endswith((".lock", ".toml"))]

    def _place(self, side: int, change: ChangedDefinition) -> Place | None:
        module = self._sides.python[side].module(change.path)
        part = module and module.parts.get((change.was if side == OLD else "") or change.name)
        return Place(change.path, part) if part else None

    def _imports(self, path: str) -> str:
        module = self._sides.python[NEW].module(path)
        parts = [part for part in module.parts.values() if part.kind == "import"] if module else []
        return cut("\n".join(dict.fromkeys(part.text for part in parts)), _LONGEST_BESIDE)

    def _diff_of_file(self, path: str, around: int) -> str:
        return _diff(self._readable(path, OLD), self._readable(path, NEW), around)

    def _readable(self, path: str, side: int) -> str:
        tree = self._sides.trees[side]
        entry = tree.entries.get(path)
        text = tree.text(path) if entry and entry.kind == "file" and not is_secret(path) else None
        return "" if text is None or "\0" in text else text

    def _nearness(self, path: str) -> int:
        own = set(path.split("/")[:-1])
        return max((len(own.intersection(each.split("/"))) for each in self._sides.code), default=0)


def fitted(subjects: list[ChangedPart], room: int) -> tuple[str, list[ChangedPart]]:
    """Shows as many as there is room for, and at least one. Gives the rest too."""
    blocks: Blocks = {}
    taken = 0
    for subject in subjects:
        if taken and _size(blocks | subject.diff) > room * 2 // 3:
            break
        blocks |= {title: cut(text, room) for title, text in subject.diff.items()}
        taken += 1
    for title, text in (block for subject in subjects[:taken] for block in subject.beside.items()):
        if _size(blocks | {title: text}) <= room:
            blocks[title] = text
    return shown(blocks), subjects[taken:]


def shown(blocks: Blocks) -> str:
    """Lays out source texts for a prompt, each under its name.

    A first line keeps its indentation, which a tag alone would strip.
    """
    return join(*(tagged("code", f"# {title}\n{text}") for title, text in blocks.items() if text.strip()))


def cut(text: str, room: int) -> str:
    """Masks first, since the start of a secret is harder to recognise than the whole."""
    return text if len(text) <= room else f"{mask(text)[:room]}\n[the rest is left out]"


def _size(blocks: Blocks) -> int:
    return sum(len(title) + len(text) + 20 for title, text in blocks.items())


def _urgency(change: ChangedDefinition, effects: list[Effect]) -> int:
    if change.status == "edited" and any(each.counts and each.kind == "untested" for each in effects):
        return 0
    return 3 if any(effect.is_harm for effect in effects) else 2


def _diff(old: str, new: str, around: int) -> str:
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=around, lineterm=""))[2:]
    return "\n".join(lines[1:] if around == _WHOLE else lines) or new


def _one_test(source: str, name: str) -> str:
    """Leaves out the file's other tests, unless it is short."""
    module = parse(source)
    if module is None or len(source) <= _LONGEST_BESIDE:
        return source
    tests = dict(tests_in(module))
    kept = tests.get(name.partition("[")[0]) or next(iter(tests.values()), None)
    dropped: list[ast.stmt] = [node for node in tests.values() if node is not kept]
    classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
    dropped += [node for node in classes if kept not in node.body and any(n in dropped for n in node.body)]
    gone = {line for node in dropped for line in range(first_line(node), (node.end_lineno or 0) + 1)}
    lines = enumerate(source.split("\n"), 1)
    return "\n".join(line for number, line in lines if number not in gone and line.strip())

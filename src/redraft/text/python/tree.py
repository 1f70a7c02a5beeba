"""A tree of Python files: their modules, and which definition leads to which. Files are parsed as needed."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from redraft.text.python.definitions import Module, Part, is_special, module_of
from redraft.text.python.source import decoded, dotted

_MOST_IMPORTERS = 25
_MOST_USERS = 150


class Place(NamedTuple):
    path: str
    part: Part

    @property
    def key(self) -> str:
        return f"{self.path}:{self.part.name}"


@dataclass(frozen=True)
class PythonTree:
    files: Mapping[str, str | bytes]
    """By relative path, with `/` between folders: the code, and any data that it reads."""
    roots: tuple[str, ...] = ("",)
    """The folders that modules are imported from, such as "src"."""
    _importers: dict[str, list[str]] = field(default_factory=dict, repr=False, compare=False)

    def text(self, path: str) -> str | None:
        content = self.files.get(path)
        text = decoded(content) if isinstance(content, bytes) else content
        return text and text.removeprefix("\ufeff").replace("\r\n", "\n")

    def module(self, path: str) -> Module | None:
        """None if it is not there, or does not parse."""
        text = self.text(path)
        return None if text is None else module_of(text)

    def name(self, path: str) -> str:
        """What to import it as."""
        roots = [root for root in self.roots if not root or path.startswith(f"{root}/")]
        outside = [root for root in roots if f"{root}/__init__.py".lstrip("/") not in self.files]
        root = max(outside or roots, key=len, default="")
        return path[len(root) :].lstrip("/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    def importers(self, path: str) -> list[str]:
        """The files that seem to import it, or its package."""
        if path not in self._importers:
            last = self.name(path).rpartition(".")[2]
            imports = re.compile(rf"(?m)^[ \t]*(?:from|import) (?:.*|[^\n(]*\([^)]*)\b{re.escape(last)}\b")
            sources = [
                other
                for other, content in self.files.items()
                if other.endswith(".py") and other != path
                if (last in content if isinstance(content, str) else last.encode() in content)
            ]
            found = [other for other in sources if imports.search(self.text(other) or "")]
            self._importers[path] = found[:_MOST_IMPORTERS]
        return self._importers[path]

    def is_public(self, place: Place) -> bool:
        """A private module's names count only if its package offers them, or nothing imports it."""
        module = self.module(place.path)
        if not module or not module.is_public(place.part):
            return False
        hidden = re.search(r"(?:^|\.)_(?!_)", self.name(place.path)) and self.importers(place.path)
        top = place.part.name.partition(".")[0]
        offering = (self.module(each) for each in hidden or () if each.endswith("__init__.py"))
        return not hidden or any(m and (top in m.parts or "*" in m.parts) for m in offering)

    def users(self, place: Place) -> Iterator[Place]:
        """The parts that mention it. Going by names alone, it finds a few too many."""
        part = place.part
        for path in (place.path, *self.importers(place.path)):
            module = self.module(path)
            name = part.owner.rpartition(".")[2] if is_special(part.short) and part.owner else part.short
            for other in module.parts.values() if module else ():
                if other is part:
                    continue
                inside = path == place.path and (
                    (part.kind == "class" and other.owner == part.name)
                    # One that binds no name, as in `getcontext().prec = 6`, may bear on any function.
                    or (part.kind == "statement" and not part.owner and other.kind == "function")
                    or (part.short in ("__init__", "__post_init__", "__new__") and other.owner == part.owner)
                    or (part.kind != "function" and bool(part.owner) and other.name == part.owner)
                )
                if inside or (name in other.text and self._reads(other, name, path, place)):
                    yield Place(path, other)

    def _reads(self, other: Part, name: str, path: str, place: Place) -> bool:
        if place.part.owner and name == place.part.short:
            return f".{name}" in other.reads or (name in other.reads and other.owner == place.part.owner)
        if path == place.path:
            return name in other.reads
        module = self.module(path)
        return f".{name}" in other.reads and (other.kind == "import" or not (module and name in module.parts))

    def leading_to(
        self, place: Place, *, through_functions: bool = True, most: int = _MOST_USERS
    ) -> list[Place]:
        """It and all that use it, directly or not, the nearest first."""
        found = {place.key: place}
        pending = [place]
        while pending and len(found) < most:
            current = pending.pop(0)
            if through_functions or current is place or current.part.kind != "function":
                more = [user for user in self.users(current) if user.key not in found]
                found |= {user.key: user for user in more}
                pending += more
        return list(found.values())

    def find(self, path: str, name: str, hops: int = 3) -> Place | None:
        """Where a name that this file uses is defined."""
        module = self.module(path)
        part = module.parts.get(name) if module else None
        if not part or part.kind != "import":
            return Place(path, part) if part else None
        node = part.nodes[0]
        if not isinstance(node, ast.ImportFrom) or not hops:
            return None
        package = self.name(path).split(".") + [""] * path.endswith("__init__.py")
        wanted = ".".join([*package[: -node.level or 0], *filter(None, [node.module])])
        ends = tuple(wanted.replace(".", "/") + end for end in (".py", "/__init__.py"))
        homes = [each for each in self.files if each.endswith(ends) and self.name(each) == wanted]
        original = next(alias.name for alias in node.names if (alias.asname or alias.name) == name)
        return self.find(homes[0], original, hops - 1) if homes else None

    def lineage(self, place: Place) -> list[Place]:
        """A class, and its bases in this tree."""
        found = [place]
        for each in found:
            for base in getattr(each.part.nodes[-1], "bases", ()):
                parent = self.find(each.path, dotted(base.value if isinstance(base, ast.Subscript) else base))
                found += [parent] if parent and parent.part.kind == "class" and parent not in found else []
        return found

    def members(self, place: Place) -> dict[str, Place]:
        """Of a class, with those that it inherits."""
        return {
            part.short: Place(each.path, part)
            for each in reversed(self.lineage(place))
            if (module := self.module(each.path))
            for part in module.members(each.part.name)
        }

    def classes(self, path: str) -> list[Place]:
        module = self.module(path)
        return [Place(path, part) for part in module.parts.values() if part.kind == "class"] if module else []

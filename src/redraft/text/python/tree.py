"""Reads a tree of Python files: their modules, and which definition leads to which. Files are parsed as
needed.
"""

import ast
import codecs
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from redraft.text.python import skim
from redraft.text.python.definitions import Module, Part, is_special, module_of
from redraft.text.python.source import decoded, dotted

_MOST_IMPORTERS = 25
_MOST_USERS = 150


class Place(NamedTuple):
    """This is a part of a module, with the path of its file."""

    path: str
    part: Part

    @property
    def key(self) -> str:
        return f"{self.path}:{self.part.name}"


@dataclass(frozen=True)
class PythonTree:
    files: Mapping[str, str | bytes]
    """This holds the code and any data that it reads, by relative path with `/` between folders."""
    roots: tuple[str, ...] = ("",)
    """These are the folders that modules are imported from, such as "src"."""
    _importers: dict[str, list[str]] = field(default_factory=dict, repr=False, compare=False)

    def text(self, path: str) -> str | None:
        """Returns a file's text with plain line ends, or None if it is not there or cannot be decoded."""
        content = self.files.get(path)
        text = decoded(content) if isinstance(content, bytes) else content
        return text and text.removeprefix("\ufeff").replace("\r\n", "\n")

    def module(self, path: str) -> Module | None:
        """Returns a file as a module of named parts, or None if it is not there or does not parse."""
        text = self.text(path)
        return None if text is None else module_of(text)

    def name(self, path: str) -> str:
        """Returns the dotted name by which a file is imported."""
        roots = [root for root in self.roots if not root or path.startswith(f"{root}/")]
        outside = [root for root in roots if f"{root}/__init__.py".lstrip("/") not in self.files]
        root = max(outside or roots, key=len, default="")
        return path[len(root) :].lstrip("/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    def importers(self, path: str) -> list[str]:
        """Returns the first few files that seem to import this one, to judge by the last part of its name."""
        if path not in self._importers:
            name = self.name(path).rpartition(".")[2]
            sources = (other for other in self.files if other.endswith(".py") and other != path)
            found = (other for other in sources if _imports_name(self.files[other], name))
            self._importers[path] = list(islice(found, _MOST_IMPORTERS))
        return self._importers[path]

    def is_public(self, place: Place) -> bool:
        """Tells whether code outside the tree may count on a definition.

        A private module's names count only if its package offers them, or if nothing imports it.
        """
        module = self.module(place.path)
        if not module or not module.is_public(place.part):
            return False
        steps = self.name(place.path).split(".")
        is_private = any(step.startswith("_") and not step.startswith("__") for step in steps)
        if not is_private or not self.importers(place.path):
            return True
        top = place.part.name.partition(".")[0]
        packages = (self.module(each) for each in self.importers(place.path) if each.endswith("__init__.py"))
        return any(package and (top in package.parts or "*" in package.parts) for package in packages)

    def users(self, place: Place) -> Iterator[Place]:
        """Yields the parts that mention a definition. Since it goes by names alone, it finds a
        few too many.
        """
        part = place.part
        name = part.owner.rpartition(".")[2] if is_special(part.short) and part.owner else part.short
        for path in (place.path, *self.importers(place.path)):
            module = self.module(path)
            if module is None:
                continue
            for other in module.parts.values():
                if other is part:
                    continue
                is_implied = path == place.path and _bears_on(part, other)
                if is_implied or (name in other.text and self._reads(other, name, path, place)):
                    yield Place(path, other)

    def _reads(self, other: Part, name: str, path: str, place: Place) -> bool:
        """Tells whether a part of the file at `path` uses this name to mean the definition at `place`."""
        if place.part.owner and name == place.part.short:
            return f".{name}" in other.reads or (name in other.reads and other.owner == place.part.owner)
        if path == place.path:
            return name in other.reads
        module = self.module(path)
        return f".{name}" in other.reads and (other.kind == "import" or not (module and name in module.parts))

    def leading_to(
        self, place: Place, *, through_functions: bool = True, most: int = _MOST_USERS
    ) -> list[Place]:
        """Returns a definition and all that use it, directly or not, the nearest first."""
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
        """Returns where a name that this file uses is defined, following up to `hops` imports within the
        tree.
        """
        module = self.module(path)
        part = module.parts.get(name) if module else None
        if not part or part.kind != "import":
            return Place(path, part) if part else None
        node = part.nodes[0]
        if not isinstance(node, ast.ImportFrom) or not hops:
            return None
        package = self.name(path).split(".")
        if path.endswith("__init__.py"):
            package.append("")  # One dot means this package itself, and not the one above.
        wanted = ".".join([*package[: -node.level or 0], *filter(None, [node.module])])
        ends = tuple(wanted.replace(".", "/") + end for end in (".py", "/__init__.py"))
        homes = [each for each in self.files if each.endswith(ends) and self.name(each) == wanted]
        original = next(alias.name for alias in node.names if (alias.asname or alias.name) == name)
        return self.find(homes[0], original, hops - 1) if homes else None

    def lineage(self, place: Place) -> list[Place]:
        """Returns a class, followed by those of its bases that are in this tree."""
        found = [place]
        for each in found:
            for base in getattr(each.part.nodes[-1], "bases", ()):
                parent = self.find(each.path, dotted(base.value if isinstance(base, ast.Subscript) else base))
                if parent and parent.part.kind == "class" and parent not in found:
                    found.append(parent)
        return found

    def has_foreign_base(self, place: Place) -> bool:
        """Tells whether a class derives from one that is not in this tree, whose members are unknown."""
        lineage = self.lineage(place)
        bases = (base for each in lineage for base in getattr(each.part.nodes[-1], "bases", ()))
        return sum(dotted(base) != "object" for base in bases) >= len(lineage)

    def members(self, place: Place) -> dict[str, Place]:
        """Maps the name of each member of a class, inherited ones included, to its place."""
        return {
            part.short: Place(each.path, part)
            for each in reversed(self.lineage(place))
            if (module := self.module(each.path))
            for part in module.members(each.part.name)
        }

    def classes(self, path: str) -> list[Place]:
        module = self.module(path)
        return [Place(path, part) for part in module.parts.values() if part.kind == "class"] if module else []


def _imports_name(content: str | bytes, name: str) -> bool:
    """Tells whether a file has an import with this name in its module's path or among the names it takes."""
    source = content.encode(errors="replace") if isinstance(content, str) else content
    if name.encode() not in source:
        return False
    imports = skim.imports(source.removeprefix(codecs.BOM_UTF8))
    return any(name in each.module.split(".") or name in each.names for each in imports)


def _bears_on(part: Part, other: Part) -> bool:
    """Tells whether a part affects another of its module that need not name it, as a class does a method."""
    if part.kind == "class" and other.owner == part.name:
        return True
    # One that binds no name, as in `getcontext().prec = 6`, may bear on any function.
    if part.kind == "statement" and not part.owner and other.kind == "function":
        return True
    if part.short in ("__init__", "__post_init__", "__new__") and other.owner == part.owner:
        return True
    return part.kind != "function" and bool(part.owner) and other.name == part.owner

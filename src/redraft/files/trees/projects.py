"""Finds the project that some files on disk belong to, and takes its tree."""

import os
import posixpath
import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.core.task import Workspace
from redraft.files.git import Git, tracking_nothing
from redraft.files.names import MANIFESTS, folders_above
from redraft.files.trees.imports import Imports
from redraft.files.trees.repository import Repository
from redraft.files.trees.store import Store
from redraft.files.trees.tree import Tree, located
from redraft.files.trees.untracked import TooManyFiles, UntrackedFiles
from redraft.text.python import skim
from redraft.text.python.mentions import Import

_LABEL = "the project"
# These mark the top of a project, the surest first.
_MARKS = ((".git",), MANIFESTS, (".gitignore",))
_MOST_IN_A_NAMED_FOLDER = 5_000


def tree_around(paths: Sequence[str | Path], *, whole: Path | None = None) -> Tree:
    """Takes the repository or project that holds each file, and all of the folder `whole`.

    A file that belongs to none comes with only what it imports or names. Projects that lie apart are joined
    under the folder that holds them all, with nothing of what lies between.
    """
    store, groups = Store(), dict[Path, list[Path]]({whole: []} if whole else {})
    for root, file in sorted((_root_of(file), file) for file in map(located, paths)):
        if whole and file.is_relative_to(whole):
            root = whole
        elif not _is_project(root):
            root = next((outer for outer in groups if root.is_relative_to(outer)), root)
        groups.setdefault(root, []).append(file)
    parts = []
    for root, files in sorted(groups.items()):
        seeds = [file.relative_to(root).as_posix() for file in files]
        if root == whole or _is_project(root):
            parts.append(tree_of(root, seeds, store))
        else:
            parts.append(_loose(root, seeds, store))
    return _joined(parts) if parts else Tree(_LABEL)


def tree_of(folder: Path, named: Sequence[str] = (), store: Store | None = None) -> Tree:
    """Takes a folder as it stands. The folders of the `named` files are in it even if git ignores them."""
    disk = UntrackedFiles(folder, store or Store())
    if tree := _working_tree(folder, disk.store):
        for path in named:
            if path not in tree.entries:
                _lend_folder_of(path, tree, disk)
        return replace(tree, label=_LABEL, lent={**disk.lent, **tree.lent})
    if is_too_wide(folder):
        # Of a file that lies loose in a home folder, only the neighbours can be meant.
        disk.add({path: status for path, status in disk.walk(deep=False).items() if path[0] != "."})
    else:
        disk.add(disk.walk())
    return disk.tree(_LABEL)


def _working_tree(folder: Path, store: Store) -> Tree | None:
    """Takes a folder's tree through git, or returns None where git cannot, as when it is not installed."""
    with suppress(UsageError):
        if os.path.exists(folder / ".git") and (git := Git(folder)).root == folder:
            return Repository(git, store).working
    # A download has no repository, and git refuses another user's. What they ignore is private all the same.
    with suppress(UsageError):
        if os.path.isfile(folder / ".gitignore") and not is_too_wide(folder):
            with tracking_nothing(folder) as git:
                return Repository(git, store).working
    return None


def _lend_folder_of(path: str, tree: Tree, disk: UntrackedFiles) -> None:
    """Lends the outermost ignored folder around a named file that is not too large."""
    known = {"", *(folder for each in tree.entries for folder in folders_above(each))}
    for folder in reversed(folders_above(path)):
        if folder not in known:
            with suppress(TooManyFiles):
                disk.lend(disk.walk(folder, most=_MOST_IN_A_NAMED_FOLDER))
                return


def _loose(root: Path, seeds: list[str], store: Store) -> Tree:
    """Takes a tree for files that belong to no project, with only what they import or name.

    Looks into a subfolder only once the code names it, since the folder may be all of Downloads.
    """
    disk = UntrackedFiles(root, store)
    beside = disk.walk(deep=False)
    disk.add(beside)
    unopened = set()
    with suppress(OSError):
        unopened = {each.name for each in os.scandir(root) if each.is_dir(follow_symlinks=False)}
    named = {path.partition("/")[0] for path in seeds} | {"src"}
    while True:
        for folder in sorted(named & unopened):
            if not disk.sets_aside(folder):
                disk.add(_bounded(disk, folder, seeds))
        unopened -= named
        tree = disk.tree(_LABEL)
        fixtures = [posixpath.join(folder, "conftest.py") for path in seeds for folder in folders_above(path)]
        needed = Imports(tree, seeds).needed([*seeds, *fixtures])
        code = tree.read(path for path in needed if path.endswith(".py")).values()
        named = {word for text in code for word in re.findall(r"\w[\w-]*", text.decode(errors="replace"))}
        if named.isdisjoint(unopened):
            return _part_for(tree, seeds, needed, is_shared=is_too_wide(root))


def _part_for(tree: Tree, seeds: list[str], needed: list[str], *, is_shared: bool) -> Tree:
    """Keeps what bears on some loose files. In a shared folder, such as /tmp, a neighbour is no caller."""
    # Tests find their data by names that they work out, and a file of credentials says what to mask.
    data = [path for path in tree.files if path.startswith(("tests/", "test/")) and not path.endswith(".py")]
    sealed = [path for path, entry in tree.entries.items() if entry.kind == "secret"]
    # A change must answer to the modules beside it that import it.
    imports = Imports(tree, seeds)
    callers = [path for path in imports.importers(seeds) if "/" in path or not is_shared]
    return replace(tree.only([*needed, *imports.needed(callers), *data, *sealed]), installed=())


def _bounded(disk: UntrackedFiles, folder: str, seeds: list[str]) -> dict[str, os.stat_result]:
    """Lists a folder or, if it is too large, only those folders within it that hold a seed."""
    try:
        return disk.walk(folder, most=_MOST_IN_A_NAMED_FOLDER)
    except TooManyFiles:
        holding = {each for path in seeds for each in folders_above(path) if path.startswith(f"{folder}/")}
        return {
            path: status for each in holding - {""} for path, status in disk.walk(each, deep=False).items()
        }


def _joined(parts: list[Tree]) -> Tree:
    """Joins trees that share a store. Where one lies within another, the inner comes later, and wins."""
    if len(parts) == 1:
        return parts[0]
    joined = Tree(_LABEL, Path(os.path.commonpath([str(part.root) for part in parts])), store=parts[0].store)
    for part in parts:
        folder = joined.place_of(str(part.root)) or ""
        prefix = f"{folder}/" if folder else ""
        outer = joined.only(path for path in (*joined.entries, *joined.lent) if not path.startswith(prefix))
        joined = replace(
            joined,
            entries={**outer.entries, **{prefix + path: entry for path, entry in part.entries.items()}},
            lent={**outer.lent, **{prefix + path: entry for path, entry in part.lent.items()}},
            installed=(*joined.installed, *part.installed),
            executable=joined.executable | {prefix + path for path in part.executable},
            joined=(*joined.joined, folder),
        )
    return joined


def _is_project(folder: Path) -> bool:
    return not is_too_wide(folder) and any(_holds(folder, marks) for marks in _MARKS)


def _holds(folder: Path, names: Sequence[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _root_of(file: Path) -> Path:
    """Finds a file's repository, or else its project, or else the folder that its imports start from."""
    above = [folder for folder in file.parents if not is_too_wide(folder)]
    for marks in _MARKS:
        if found := next((folder for folder in above if _holds(folder, marks)), None):
            return found
    root = _import_root(file, above)
    return root.parent if root.name in ("src", "tests", "test") and not is_too_wide(root.parent) else root


def _import_root(file: Path, above: list[Path]) -> Path:
    """Finds the folder above a file's outermost package.

    A folder without __init__.py is a package too, if the file's own imports treat it as one.
    """
    imports: tuple[Import, ...] = ()
    with suppress(OSError):
        imports = skim.imports(file.read_bytes()) if file.suffix == ".py" and file.is_file() else ()
    depth = max((each.level for each in imports), default=0)
    packages = {each.module.partition(".")[0] for each in imports if "." in each.module or each.names}
    root = file.parent
    for height, folder in enumerate(above):
        is_imported = folder.name in packages and not os.path.isfile(folder / f"{folder.name}.py")
        is_package = os.path.isfile(folder / "__init__.py") and folder == root
        if not folder.name.isidentifier():
            break
        if height < depth or is_imported or is_package:
            root = folder.parent
    return root


def workspace_of(paths: Sequence[str]) -> Workspace:
    """Finds these files' repository, or else their project. Commands run where the user stands."""
    files, here = [Path(os.path.realpath(path)) for path in paths], Path.cwd()
    common = Path(os.path.commonpath([file.parent for file in files]))
    above = [folder for folder in (common, *common.parents) if not is_too_wide(folder)]
    repository = next((folder for folder in above if os.path.exists(folder / ".git")), None)
    marked = [
        folder for folder in above if any(os.path.exists(folder / name) for name in (*MANIFESTS, "Makefile"))
    ]
    nearest = next(iter(marked), common.parent if common.name in ("src", "lib") and above[1:] else common)
    root = repository or (here if here in above and nearest.is_relative_to(here) else nearest)
    folder = next(each for each in (here, nearest, root) if each.is_relative_to(root))
    places = tuple(file.relative_to(root).as_posix() for file in files)
    return Workspace(root=str(root), folder=folder.relative_to(root).as_posix(), places=places)


def workspace_of_either(before: str, after: str) -> Workspace:
    """Places two versions of one file. The tests may import either, so each takes the place of both."""
    spaces = [workspace_of([path]) for path in (before, after)]
    here = Path.cwd()
    chosen = max(spaces, key=lambda each: (not is_too_wide(Path(each.root)), here.is_relative_to(each.root)))
    files = (Path(os.path.realpath(path)) for path in (before, after))
    places = [file.relative_to(chosen.root).as_posix() for file in files if file.is_relative_to(chosen.root)]
    return chosen._with(places=tuple(places))


def is_too_wide(folder: Path) -> bool:
    """Says whether a folder is, or holds, the home folder or the temporary one, and so is no project."""
    shared = (os.path.expanduser("~"), tempfile.gettempdir())
    return any(Path(os.path.realpath(each)).is_relative_to(folder) for each in shared)


def own_files(folder: Path) -> list[str]:
    """Lists a folder's files by their paths within it, without ignored or private ones."""
    real = Path(os.path.realpath(folder))
    root = _root_of(real / "file")
    if tree := _working_tree(root, Store()):
        prefix = "".join(f"{part}/" for part in real.relative_to(root).parts)
        inside = [
            path for path, entry in tree.entries.items() if path.startswith(prefix) and entry.kind == "file"
        ]
        # A folder that git ignores as a whole was still named by the user.
        if inside:
            return sorted(path.removeprefix(prefix) for path in inside)
    return sorted(path for path, entry in tree_of(real).entries.items() if entry.kind == "file")


@cache
def notice_secrets_around(folder: Path) -> None:
    """Has the secrets of a folder's project masked, for a command that runs in it and not on a copy."""
    with suppress(UsageError):
        tree_around([folder / "file"])

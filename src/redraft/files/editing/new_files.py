"""Where a model's edit may create a file: among the source files of a folder that was given as a draft."""

import os
import posixpath
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from redraft.core import bundle
from redraft.core.task import Task
from redraft.files.editing.search_replace import EditError
from redraft.files.names import is_test
from redraft.files.secrets.policy import is_secret
from redraft.text.python.mentions import mentions
from redraft.text.suffixes import is_program

_TAKEN = {*sys.stdlib_module_names, "pytest", "_pytest", "sitecustomize", "usercustomize"}


def stands_for(folder: str | Path, name: str) -> bool:
    """Says whether a folder stands for a file within it. Its tests judge the rest, unless all are tests."""
    of_tests = is_test(f"{Path(os.path.abspath(folder)).name}/file")
    is_hidden = "/." in f"/{name}"
    return (
        is_program(name)
        and not is_hidden
        and not name.endswith(".min.js")
        and (of_tests or not is_test(name))
    )


def new_name(said: str, folders: Mapping[str, str], names: Collection[str]) -> str:
    """Gives the name for a file that a reply calls `said`, or raises EditError with words for the model.

    `folders` has the full path of each folder by its name, and `names` are the files so far.
    """
    name = _completed(said, names)
    place = bundle.place_in(folders, name)
    if place is None or not name.isprintable():
        raise EditError(f"{said[:200]} was not given as a draft. A new file must lie in {listed(folders)}.")
    folder, within = place
    file = Path(folder, within)
    if os.path.lexists(file):
        raise EditError(f"{name} was not given as a draft, and cannot be edited.")
    if not stands_for(folder, within) or is_secret(within):
        raise EditError(f"{name} cannot be created. Add only source files, and no tests or hidden files.")
    if within.removesuffix(".py") in _TAKEN and not Path(folder, "__init__.py").exists():
        raise EditError(f"{name} would hide Python's own {file.stem}. Choose another name.")
    is_under_a_file = any(os.path.isfile(parent) for parent in file.parents)
    if is_under_a_file or os.path.realpath(file) != str(file):
        raise EditError(
            f"{name} cannot be created, since its folder is a link or a file. Choose another path."
        )
    return name


def is_to_be_written(task: Task, module: str, test: str, words: Collection[str]) -> bool:
    """Says whether a module that a test file finds missing is one for a version to create.

    Outside the drafts' own packages it could as well be a library that is not installed, which no model
    should forge. So there the request, or the name of the test file, must name it.
    """
    if not task.folders or module == "solution":
        return False
    package, _, last = module.rpartition(".")
    if package:
        wanted = f"/{package.replace('.', '/')}/"
        return any(wanted in Path(draft.path or "").as_posix() for draft in task.drafts)
    is_named = last in words or Path(test).stem in (f"test_{last}", f"{last}_test")
    is_imported = any(each.module == module for draft in task.drafts for each in mentions(draft.text).imports)
    has_room = any(not Path(folder, "__init__.py").exists() for folder in task.folders.values())
    return is_named and has_room and not is_imported


def listed(folders: Collection[str]) -> str:
    """Words some folders as alternatives, for a message."""
    return " or ".join("the top folder" if folder == "." else f"{folder}/" for folder in folders)


def _completed(said: str, names: Collection[str]) -> str:
    """Puts back the start of a path, as when `shop/tax.py` is meant to lie beside `src/shop/cart.py`."""
    known = {posixpath.dirname(name) for name in names}
    for path in (said, said.removeprefix("b/")):
        folder, file = posixpath.split(path)
        if folder in known:
            return path
        longer = [each for each in known if folder and each.endswith(f"/{folder}")]
        if len(longer) == 1:
            return posixpath.join(longer[0], file)
    return said if "b" in known else said.removeprefix("b/")

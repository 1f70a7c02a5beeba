"""Reads how a project runs its Python tests: with which runner, from which folder and with which settings."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from redraft.files.names import folders_above
from redraft.files.trees.settings import is_within
from redraft.files.trees.tree import Tree

RunnerName = Literal["pytest", "django", "asserts", "command"]

SETTINGS_FILES = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
_MOST_BESIDE = 500
_SECTION = re.compile(
    r"(?ms)^[ \t]*\[(?:tool[.:])?pytest\b[\w.]*\].*?(?=^[ \t]*\[\[?[\w.:\"-]+\]\]?\s*(?:#.*?)?$|\Z)"
)
_SETS_UP_DJANGO = re.compile(r"DJANGO_SETTINGS_MODULE|--ds\b|django\.setup\(|settings\.configure\(")
_DJANGO_SETTINGS = re.compile(r"""DJANGO_SETTINGS_MODULE["']\s*(?:,|\]\s*=)\s*["']([\w.]+)""")


class Runner(NamedTuple):
    """Says which program runs some tests, and where."""

    name: RunnerName
    folder: str
    settings: str = ""
    """This is the path of pytest's file of settings, if there is one."""
    django_settings: str = ""


@lru_cache(maxsize=64)
def pytest_section(tree: Tree, path: str) -> str | None:
    """Gives all that a file says to pytest, or None if pytest would pass over it."""
    content = tree.get(path)
    if content is None or posixpath.basename(path) not in SETTINGS_FILES:
        return None
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    if "pytest" in posixpath.basename(path):
        return text
    return "".join(_SECTION.findall(text)) or None


def settings_file(tree: Tree, path: str) -> str:
    """Finds the settings that pytest would use for a file of tests."""
    candidates = (posixpath.join(folder, name) for folder in folders_above(path) for name in SETTINGS_FILES)
    return next((each for each in candidates if each in tree and pytest_section(tree, each) is not None), "")


def setting(tree: Tree, settings: str, name: str) -> list[str]:
    """Gives the words of one of pytest's settings, which is written much alike in all its formats."""
    section = pytest_section(tree, settings) if settings else None
    found = re.search(rf"(?m)^{name} *[=:] *(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)", section or "")
    return re.findall(r"[^\s\"',\[\]]+", found[1]) if found else []


def is_left_out(tree: Tree, path: str) -> bool:
    """Tells whether the project's settings keep pytest from a file, by `testpaths` or `--ignore`."""
    settings = settings_file(tree, path)
    if not settings:
        return False
    inner = path[len(posixpath.dirname(settings)) :].lstrip("/")
    places = [posixpath.normpath(each) for each in setting(tree, settings, "testpaths")]
    ignored = re.findall(r"--ignore(?:-glob)?[= ](\S+)", " ".join(setting(tree, settings, "addopts")))
    is_outside = bool(places) and not is_within(inner, places)
    return is_outside or is_within(inner, map(posixpath.normpath, ignored))


def conftests(tree: Tree, path: str) -> list[str]:
    candidates = (posixpath.join(folder, "conftest.py") for folder in folders_above(path))
    return [each for each in candidates if each in tree]


def runner_for(tree: Tree, path: str) -> Runner:
    """Chooses the runner for a file of tests. Where pytest is not installed, unittest takes its place."""
    settings = settings_file(tree, path)
    pytest = Runner("pytest", posixpath.dirname(settings) if settings else tree.project_of(path), settings)
    managers = (posixpath.join(folder, "manage.py") for folder in folders_above(path))
    manager = next((each for each in managers if b"django" in (tree.get(each) or b"")), None)
    if manager is None:
        return pytest
    own_set_up = [pytest_section(tree, settings) if settings else "", *map(tree.text, conftests(tree, path))]
    if any(_SETS_UP_DJANGO.search(text or "") for text in own_set_up):
        return pytest
    source = tree.text(path) or ""
    if re.search(r"(?m)^(?:import pytest|from pytest|(?:async )?def test)", source):
        module = _DJANGO_SETTINGS.search(tree.text(manager) or "")
        return pytest._replace(django_settings=module[1] if module else "")
    return Runner("django", posixpath.dirname(manager))


def beside(tree: Tree, runner: Runner, files: list[str]) -> Iterator[str]:
    """Lists what tests may need without naming it: plugins, settings, and data in their folder."""
    words = setting(tree, runner.settings, "addopts") + setting(
        tree, runner.settings, "DJANGO_SETTINGS_MODULE"
    )
    for word in (*words, runner.django_settings):
        module = re.sub(r"^(?:-p|--ds=)", "", word).replace(".", "/")
        for base in (runner.folder, posixpath.join(runner.folder, "src")):
            yield from (posixpath.join(base, module + ending) for ending in (".py", "/__init__.py"))
    if runner.name == "django" or any("DJANGO" in each or "settings" in each for each in words):
        # Django finds its modules by their places.
        yield from (path for path in tree.files if path.endswith((".py", ".html")))
    folders = {posixpath.dirname(file) for file in files}
    homes = tuple(f"{folder}/" for folder in folders if posixpath.basename(folder) in ("tests", "test"))
    yield from [path for path in tree.files if path.startswith(homes) and path[-3:] != ".py"][:_MOST_BESIDE]

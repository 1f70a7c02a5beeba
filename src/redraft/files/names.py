"""What a file's name says about it. Every path is within a project, with `/` between folders."""

import re
from pathlib import PurePath

_TEST_FOLDERS = {"test", "tests", "spec", "__tests__", "testdata"}
_TEST_FILE = re.compile(r"(test_.*|conftest|tests?|.*[._-](test|spec)s?|.*[a-z\d](Test|Tests|Spec))\.\w+")
_FILE_NAME = re.compile(r"(?i)[\w./\\:~-]+\.(?:py|js|ts|go|rs|java|sql|txt|md|rst|pdf|docx?|html?|csv|json)")
_LONGEST_NAME = 300

MANIFESTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "manage.py", "pytest.ini", "tox.ini", "package.json"),
    *("Cargo.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json"),
    *("mix.exs", "Package.swift"),
)
"""A folder that holds one of these is a project."""


def is_file_name(text: str) -> bool:
    """Notices the name of a file where its contents were meant. No file is looked for."""
    return len(text) < _LONGEST_NAME and bool(_FILE_NAME.fullmatch(text.strip()))


def is_test(name: str) -> bool:
    """Says whether a file is a test in any language, or lies among tests."""
    path = PurePath(name)
    return bool(_TEST_FILE.fullmatch(path.name) or _TEST_FOLDERS.intersection(path.parts[:-1]))


def is_pytest_file(name: str) -> bool:
    """Says whether pytest would take a file for its own, by its name alone and not by its folder."""
    path = PurePath(name)
    is_named_so = path.stem.startswith("test_") or path.stem.endswith("_test") or path.stem == "conftest"
    return is_named_so and path.suffix == ".py"


def folders_above(path: str) -> list[str]:
    """Lists the folders that hold a path, from the nearest to the root, which is ""."""
    folders = []
    while path:
        path = path.rpartition("/")[0]
        folders.append(path)
    return folders

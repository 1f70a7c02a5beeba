"""Which folder is the project of some files, and what kind of file a name is."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePath

from redraft.core.task import Workspace

_MANIFESTS = (
    *("pyproject.toml", "setup.py", "package.json", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"),
    *("build.gradle.kts", "Makefile", "Gemfile", "composer.json", "mix.exs", "Package.swift"),
)
_TEST_FOLDERS = {"test", "tests", "spec", "__tests__", "testdata"}
_TEST_FILE = re.compile(r"(test_.*|conftest|tests?|.*[._-](test|spec)s?|.*[a-z\d](Test|Tests|Spec))\.\w+")
_SECRET = re.compile(
    r"(?i)\.env(rc|\.(?!example|sample|template|test$).*)?|.*\.(env|tfstate|tfvars|kdbx)|\.(npm|pypi|net)rc"
    r"|\.(ssh|aws|gnupg|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)"
    r"|(.*[._-])?(credentials?|secrets?|service.?account)\.(json|toml|ya?ml|ini|txt)"
)
_KEY_SUFFIXES = (".pem", ".key", ".p12", ".pfx", ".jks")


def is_test(name: str) -> bool:
    """By its path within the project."""
    path = PurePath(name)
    return bool(_TEST_FILE.fullmatch(path.name) or _TEST_FOLDERS.intersection(path.parts[:-1]))


def is_pytest_file(name: str) -> bool:
    """Narrower: a module in a folder called `test` or `spec` may be the product's own code."""
    return bool(re.fullmatch(r"(test_.*|.*_test|conftest)\.py", PurePath(name).name))


def is_secret(name: str) -> bool:
    """By its path within the project. A key among the tests is taken for a fixture."""
    path = PurePath(name)
    return bool(_SECRET.fullmatch(path.name)) or (path.suffix.lower() in _KEY_SUFFIXES and not is_test(name))


def workspace_of(paths: Sequence[str]) -> Workspace:
    """The repository that holds these files, or else their project. Commands run where the user stands."""
    files, here = [Path(os.path.realpath(path)) for path in paths], Path.cwd()
    common = Path(os.path.commonpath([file.parent for file in files]))
    above = [folder for folder in (common, *common.parents) if not is_too_wide(folder)]
    repository = next((folder for folder in above if os.path.exists(folder / ".git")), None)
    marked = [folder for folder in above if any(os.path.exists(folder / name) for name in _MANIFESTS)]
    nearest = next(iter(marked), common.parent if common.name in ("src", "lib") and above[1:] else common)
    root = repository or (here if here in above and nearest.is_relative_to(here) else nearest)
    folder = here if here.is_relative_to(root) else nearest if nearest.is_relative_to(root) else root
    places = tuple(file.relative_to(root).as_posix() for file in files)
    return Workspace(root=str(root), folder=folder.relative_to(root).as_posix(), places=places)


def workspace_of_either(before: str, after: str) -> Workspace:
    """For two versions of one file. The tests may import either, so each version takes the place of both."""
    spaces = [workspace_of([path]) for path in (before, after)]
    here = Path.cwd()
    chosen = max(spaces, key=lambda each: (not is_too_wide(Path(each.root)), here.is_relative_to(each.root)))
    files = (Path(os.path.realpath(path)) for path in (before, after))
    places = [file.relative_to(chosen.root).as_posix() for file in files if file.is_relative_to(chosen.root)]
    return chosen._with(places=tuple(places))


def is_too_wide(folder: Path) -> bool:
    """A home folder is no project, even under version control, and nor is the folder of temporary files."""
    shared = (os.path.expanduser("~"), tempfile.gettempdir())
    return any(Path(os.path.realpath(each)).is_relative_to(folder) for each in shared)

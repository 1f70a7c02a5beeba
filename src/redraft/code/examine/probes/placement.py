"""Gives each probe its files in a tree. A script gets a test that runs it, so one driver serves both."""

import ast
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass

from redraft.code.tests.records import CaseFault
from redraft.code.tests.settings import conftests
from redraft.core.probes import Probe
from redraft.files.trees.tree import Tree
from redraft.text.python.source import FunctionNode, parse, syntax_error

PREFIX = "test_redraft_probe_"

# Under Django a script needs the test database, which only Django's own TestCase is given.
_RUNS_A_SCRIPT = """import runpy
import sys
import unittest

_Case = unittest.TestCase
if {"pytest_django", "django.test.runner"} & set(sys.modules):
    from django.conf import settings

    if settings.configured and "dummy" not in settings.DATABASES.get("default", {}).get("ENGINE", "dummy"):
        from django.test import TestCase as _Case


class TestProbe(_Case):
    def test_probe(self):
        try:
            runpy.run_path(__file__[:-3] + "_script.py", run_name="__main__")
        except SystemExit as ending:
            if ending.code:
                raise
"""


@dataclass(frozen=True)
class PlacedProbe:
    """Holds a probe with the files that it needs in a tree."""

    probe: Probe
    path: str
    """The probe's own source lies here."""
    files: dict[str, str]
    tests: tuple[str, ...] = ()
    """These are the ids by which it is run. A command has one, and what cannot be run has none."""
    flaw: str = ""

    @property
    def test_file(self) -> str:
        return self.tests[0].partition("::")[0]

    @property
    def is_script(self) -> bool:
        return len(self.files) > 1


def lay(probe: Probe, number: int, tree: Tree, home: str) -> PlacedProbe:
    """Gives a probe its path, its files and the ids of its tests.

    `home` is the folder of the tests whose fixtures it may use, unless it lies among others.
    """
    if probe.command:
        suffix = posixpath.splitext(probe.name)[1]
        path = probe.path or posixpath.join(
            tree.project_of(f"{home}/file"), f"redraft_probe_{number}{suffix}"
        )
        return PlacedProbe(probe, path, {path: probe.source}, (f"{path}::{number}",))
    own = posixpath.dirname(probe.path)
    has_fixtures = any(posixpath.dirname(each) for each in conftests(tree, probe.path))
    path = posixpath.join(own if has_fixtures else home, f"{PREFIX}{number}.py")
    module = parse(probe.source)
    if module is None:
        error = syntax_error(probe.source)
        where = f" ({error.msg}, line {error.lineno})" if error else ""
        return PlacedProbe(probe, path, {}, flaw=f"it is not valid Python{where}")
    if names := [name for name, _ in tests_in(module)]:
        return PlacedProbe(probe, path, {path: probe.source}, tuple(f"{path}::{name}" for name in names))
    script = f"{path.removesuffix('.py')}_script.py"
    files = {path: _RUNS_A_SCRIPT, script: probe.source}
    return PlacedProbe(probe, script, files, (f"{path}::TestProbe::test_probe",))


def tests_in(module: ast.Module) -> Iterator[tuple[str, FunctionNode]]:
    """Gives the tests that it defines itself, each with the end of its id."""
    for node in module.body:
        owner, members = (f"{node.name}::", node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        for member in members:
            if isinstance(member, FunctionNode) and member.name.startswith("test"):
                yield owner + member.name, member


def is_in_the_code(fault: CaseFault) -> bool:
    """Tells whether it came from the project's code, and not from a line of the probe itself."""
    return bool(fault.stack) and PREFIX not in fault.stack[0][0]


def calls_as_it_loads(placed: PlacedProbe) -> bool:
    """Tells whether it may run the project's code outside any test, where no result is compared."""
    module = None if placed.is_script or placed.probe.command else parse(placed.probe.source)
    statements = [node for node in module.body if not isinstance(node, FunctionNode)] if module else []
    loose = [node for node in statements if not isinstance(node, ast.ClassDef)]
    return any(isinstance(part, ast.Call) for node in loose for part in ast.walk(node))

"""Runs one file of tests that the user gave, under the names by which it knows the draft."""

from redraft.code.tests.draft_names import DraftNames
from redraft.code.tests.driver import Driver, Selection
from redraft.code.tests.records import SuiteRun
from redraft.code.tests.settings import Runner, conftests, runner_for
from redraft.code.tests.suite import Suite
from redraft.code.tests.versions import Versions
from redraft.files.trees.tree import Tree


class GivenFile:
    """Holds one given file of tests, and runs it on any version."""

    def __init__(self, suite: Suite, naming: DraftNames, versions: Versions, driver: Driver) -> None:
        self.suite, self.trees = suite, versions.trees
        self._naming, self._versions, self._driver = naming, versions, driver
        self._project = versions.of(versions.first)
        self.has_fixtures = bool(conftests(self._project, suite.place))

    def selection(self, *, stand_in: bool = False) -> Selection:
        suite, trees = self.suite, self.trees
        draft = {
            "module": trees.module,
            "file": trees.file,
            "aliases": self._naming.aliases,
            "borrowed": self._naming.borrowed,
            "stdlib": suite.stdlib_names,
            "free": suite.own_names,
            "stand_in": stand_in,
        }
        return Selection(
            Runner("asserts", "") if suite.asserts else runner_for(self._project, suite.place),
            (suite.place,),
            asserts=suite if suite.asserts else None,
            code=tuple(trees.sources(self._versions.first)),
            roots=self._versions.roots,
            draft=draft,
        )

    async def run(self, code: str | None) -> SuiteRun:
        """Runs the file on this code or, if there is none, on a stand-in."""
        return await self.run_on(self._versions.of(code or ""), stand_in=code is None)

    async def run_on(self, tree: Tree, *, stand_in: bool = False) -> SuiteRun:
        attempt = await self._driver.run(tree, self.selection(stand_in=stand_in))
        attempt.stopped = attempt.stopped or next(iter(attempt.unloaded.values()), None)
        return attempt

"""The sandbox's jobs for one examination. All that comes back is JSON, and is trusted for nothing else."""

import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

from redraft.code.engine.reach import NEW, OLD
from redraft.code.engine.watch_list import WatchList
from redraft.code.engine.watched_runs import FOLDER, MALFORMED, Sightings, read_case, read_names
from redraft.code.watching.cases import Case, Names
from redraft.sandbox import Job, Outcome
from redraft.text.python.imports import imports_packages

IMPORT_SECONDS, THIRD_PARTY_IMPORT_SECONDS = 2.0, 20.0
"""Loading a large package takes seconds; the standard library does not."""

Files = Mapping[str, str | bytes]

_PRELOAD = (".timing", ".fuzzer", ".example_recorder")
_MOST_RESTARTS = 4
_STEP_SECONDS = 2.5
_USES_FILES = r"\b(?:open|os|shutil|pathlib|tempfile|sqlite3|to_csv|save)\b"
_KEEPS_STATE = (
    r"\bglobal\b|cache|memo|(?m:^\w+(?::.*)? = (?:[\[{]|set\(|dict\(|\w*[dD]ict\())|= ?(?:\[\]|\{\})[,)]"
)
_ENDLESS = r"\b(?:count|cycle|repeat)\("
_RECORDING_SECONDS = 2.5


@dataclass(frozen=True)
class Script:
    """Statements that are run in turn, among the names of a module."""

    origin: str
    module: str
    steps: tuple[str, ...]
    is_test: bool = False


@dataclass(frozen=True)
class CaseRun:
    """What one tree did with one case."""

    record: dict[str, Any]
    marks: frozenset[str] = frozenset()

    @property
    def last_step(self) -> dict[str, Any]:
        """Returns the record of the last line that ran, or an empty one if the case was skipped."""
        steps = self.record.get("steps")
        return steps[-1] if steps else {}


@dataclass(frozen=True)
class Step:
    """One statement of a script."""

    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Effort:
    patience: int = 0
    """How many variations in a row may find nothing new."""
    most: int = 0
    seconds: float = 0
    seed: int = 0


class RunsJobs(Protocol):
    @property
    def confined(self) -> bool: ...

    async def run(self, job: Job) -> Outcome: ...


@cache
def _harness() -> dict[str, str]:
    return {file.stem: file.read_text(encoding="utf-8") for file in FOLDER.glob("[a-z]*.py")}


class Jobs:
    def __init__(
        self,
        watch: WatchList,
        sandbox: RunsJobs,
        paths: list[str],
        sightings: Sequence[Sightings] = (),
        *,
        beside: tuple[Files, Files] = ({}, {}),
        plainly: bool = False,
    ) -> None:
        """`paths` are the files to import. `sightings` are of the tests, whose recorded calls may be run.

        `beside` are more files for each tree.
        Run `plainly`, a case gives its value and nothing else, and a script is imported like any module.
        """
        self._beside, self._plainly = beside, plainly
        trees = watch.trees
        self.trees, self._watch, self.sandbox, self._paths = trees, watch, sandbox, paths
        self.names = Names({k: v for each in reversed(sightings) for k, v in each.names.items()})
        self._django_settings = next((each.django_settings for each in sightings if each.django_settings), "")
        self.import_seconds = 0.0
        """The processor time that the modules were seen to take to import."""
        self.methods: dict[str, list[list[str]]] = {}
        self._renamed = {
            (trees[OLD].name(was.path), was.part.name): [trees[NEW].name(now.path), now.part.name]
            for was, now in ((reach.edit.old, reach.edit.new) for reach in watch.reaches)
            if was and now and was.key != now.key and not was.part.owner
        }
        self.imports: tuple[dict[str, Any], dict[str, Any]] = {}, {}
        """How the import of each module went."""
        self.on_import: tuple[set[str], set[str]] = set(), set()
        self._texts = [tree.text(path) or "" for tree in trees for path in paths]
        self.most_import_seconds = (
            THIRD_PARTY_IMPORT_SECONDS if any(map(imports_packages, self._texts)) else IMPORT_SECONDS
        )
        late = (
            line for text in self._texts for line in re.findall(r"(?m)^ +((?:from|import) [\w.]+.*)", text)
        )
        own = {tree.name(path).partition(".")[0] for tree in trees for path in paths}
        tops = {line.split()[1].partition(".")[0].rstrip(",") for line in late if "import " in line}
        self._imports_late = not tops <= {"", *own, *sys.stdlib_module_names}
        """Whether a call may have to wait for a large package to load."""
        self._stuck: set[tuple[str, ...]] = set()
        self._constants = watch.constants()
        self._shared = [self._about(side) for side in (OLD, NEW)]

    def _about(self, side: int) -> dict[str, Any]:
        tree, reaches = self.trees[side], self._watch.reaches
        modules = [(path, tree.module(path)) for path in self._paths]
        return {
            "modules": [tree.name(path) for path, m in modules if m and (self._plainly or not m.is_script)],
            "plainly": self._plainly,
            "homes": [tree.name(path) for path in self._paths],
            "import_seconds": self.most_import_seconds,
            "watched": self._watch.lines(side),
            "compiled": {},
            "django_settings": self._django_settings,
            "triggers": sorted({each for reach in reaches for each in reach.triggers[side]}),
            "goals": sorted(
                {m for r in reaches for m, need in r.goals[side].items() if not need.only_raises}
            ),
            "remembered": self._watch.recursions(side),
            "reads": sorted({n.lstrip(".") for p in self._watch.places[side].values() for n in p.part.reads}),
            "files": any(re.search(_USES_FILES, text) for text in self._texts),
            "stateful": any(re.search(_KEEPS_STATE, text) for text in self._texts),
            "builds_twice": any(
                r.edit.place.part.kind != "function" or r.edit.place.part.short == "__init__" for r in reaches
            ),
            "confined": self.sandbox.confined,
        }

    def _payload(self, side: int) -> dict[str, Any]:
        renamed = self._renamed if side == NEW else {}
        names = {spelt: renamed.get((at[0], at[1]), at) for spelt, at in self.names.table.items()}
        return {**self._shared[side], "names": names}

    def job(
        self, side: int, entry: str, payload: dict[str, Any], step_seconds: float, seconds: float = 0
    ) -> Job:
        """Describes a call of `entry`, a "module.function" of the harness, with that tree in place."""
        module, function = entry.split(".")
        return Job(
            f"from .{module} import {function}\n{function}(payload, send)",
            {**self._beside[side], **self.trees[side].files},
            payload,
            seconds=60 + max(seconds, step_seconds),
            step_seconds=step_seconds + self.most_import_seconds,
            output_mb=64,
            path=self.trees[side].roots,
            modules=_harness(),
            preload=_PRELOAD,
        )

    async def run(
        self, side: int, cases: Sequence[Case], effort: Effort | None = None, *, patient: bool = False
    ) -> list[tuple[Case, CaseRun]]:
        """Those cases, in their order, and then any that the search finds. A lost process costs one case."""
        found: list[tuple[Case, CaseRun]] = []
        effort = effort or Effort()
        for turn in range(_MOST_RESTARTS):
            pending, singly = cases[len(found) :], bool(turn or self._stuck)
            passed_over = [n for n, case in enumerate(pending) if self._is_hopeless(case) and not patient]
            seconds = (
                4 + 2 * effort.seconds + len(pending) / 200 + min(20, sum(case.seconds for case in pending))
            )
            payload = {
                **self._payload(side),
                "cases": pending,
                "passed_over": passed_over,
                "constants": self._constants,
                "methods": self.methods,
                "patient": patient,
                "patience": effort.patience,
                "most": effort.most,
                "seed": effort.seed,
                "at_once": 1 if singly else 100,
                "stuck_seconds": _STEP_SECONDS / (1 if patient else 2)
                + self.most_import_seconds * self._imports_late,
                "seconds": seconds,
                "search_seconds": effort.seconds,
                "files": self._shared[side]["files"] or "Path" in self.names.table,
            }
            job = self.job(side, "fuzzer.main", payload, _STEP_SECONDS, seconds)
            outcome = await self.sandbox.run(job)
            started = self._absorb(side, outcome.records, pending, found)
            if started and len(found) >= len(cases):
                break
            ending = {"timeout": True} if outcome.ended == "timeout" else {"died": outcome.detail}
            if not started:
                name = next((m for m in payload["modules"] if m not in self.imports[side]), None)
                self.imports[side].setdefault(name or payload["homes"][0], ending)
                break
            # The first try sends its records in bundles, so it cannot tell which case was to blame.
            if singly:
                self._stuck.add(cases[len(found)].lines)
                found.append(
                    (
                        cases[len(found)],
                        CaseRun({"steps": [ending], "seconds": _STEP_SECONDS, "limit": _STEP_SECONDS}),
                    )
                )
        return found + [(case, CaseRun({"skipped": True})) for case in cases[len(found) :]]

    def _is_hopeless(self, case: Case) -> bool:
        """Once an endless iterator has cost a process, so would the others."""
        endless = any(re.search(_ENDLESS, line) for lines in self._stuck for line in lines)
        return endless and any(re.search(_ENDLESS, line) for line in case.lines)

    def _absorb(
        self, side: int, records: list[Any], cases: Sequence[Case], found: list[tuple[Case, CaseRun]]
    ) -> bool:
        paths: list[frozenset[str]] = []
        marks: list[str] = []
        started = False
        with suppress(*MALFORMED):
            for record in (each for sent in records for each in (sent if isinstance(sent, list) else [sent])):
                if "module" in record:
                    self.imports[side][record["module"]] = record
                elif "imported" in record:
                    started = True
                    self.import_seconds = float(record["seconds"])
                    self.on_import[side].update(record["imported"])
                    self._shared[side]["compiled"].update(record["compiled"])
                else:
                    if "marks" in record:
                        marks += map(sys.intern, record["marks"])
                        paths.append(frozenset(map(marks.__getitem__, record["numbers"])))
                    case = cases[record["index"]] if "index" in record else read_case(record["case"])
                    found.append(
                        (case, CaseRun(record, paths[record["path"]] if "path" in record else frozenset()))
                    )
        return started

    async def record(self, scripts: Sequence[Script], entries: list[str]) -> list[Step]:
        """Runs the scripts on the base, and writes down the calls that they make."""
        payload = {
            **self._payload(OLD),
            "scripts": [(each.origin, each.module, each.steps, each.is_test) for each in scripts],
            "entries": entries,
            "recording_seconds": _RECORDING_SECONDS,
        }
        job = self.job(OLD, "example_recorder.main", payload, 4 * _STEP_SECONDS)
        steps = []
        for record in (await self.sandbox.run(job)).records:
            with suppress(*MALFORMED):
                self.names.table = read_names(record["names"]) | self.names.table
                steps.append(Step(tuple(map(read_case, record["cases"]))))
        return steps

"""Runs the sandbox's jobs for one examination. What comes back is JSON, and is trusted for nothing else."""

import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

from redraft.code.engine import payloads
from redraft.code.engine.reach import NEW, OLD, SIDES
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
_ENDLESS = r"\b(?:count|cycle|repeat)\("
_RECORDING_SECONDS = 2.5


@dataclass(frozen=True)
class Script:
    """Holds statements that are run in turn, among the names of a module."""

    origin: str
    module: str
    steps: tuple[str, ...]


@dataclass(frozen=True)
class CaseRun:
    """Holds what one tree did with one case, and the marks that it ran."""

    record: dict[str, Any]
    marks: frozenset[str] = frozenset()

    @property
    def last_step(self) -> dict[str, Any]:
        """Returns the record of the last line that ran, or an empty one if the case was skipped."""
        steps = self.record.get("steps")
        return steps[-1] if steps else {}

    @property
    def has_wrong_type(self) -> bool:
        """Says whether the case ended in an error that an argument of a wrong type would cause."""
        return bool({"TypeError", "AttributeError"} & set(self.last_step.get("raised", ())))

    @property
    def misfit(self) -> float:
        """Scores how badly the case's arguments suited what it called, from 0 if it returned to 2."""
        last = self.last_step
        if self.has_wrong_type:
            return 2
        if last.get("how") == "meant":
            return 0.7
        return 1 if not last or {"raised", "timeout", "died"} & last.keys() else 0


SKIPPED = CaseRun({"skipped": True})


@dataclass(frozen=True)
class Effort:
    """Says how long the fuzzer goes on mutating. By default it runs only the cases that it is given."""

    patience: int = 0
    """This many mutations in a row may find nothing new."""
    most: int = 0
    seconds: float = 0
    seed: int = 0


class RunsJobs(Protocol):
    @property
    def confined(self) -> bool: ...

    async def run(self, job: Job) -> Outcome: ...


@cache
def _harness() -> dict[str, str]:
    """Reads the source of the modules that run inside the sandbox."""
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
        self.trees, self.sandbox, self._beside = watch.trees, sandbox, beside
        self.names = Names({name: at for each in reversed(sightings) for name, at in each.names.items()})
        self.methods: dict[str, list[list[str]]] = {}
        self.imports: tuple[dict[str, Any], dict[str, Any]] = {}, {}
        """This says for each tree how the import of each module went."""
        self.on_import: tuple[set[str], set[str]] = set(), set()
        """Each tree ran these marks while it was imported."""
        self.import_seconds = 0.0
        """The modules were last seen to take this much processor time to import."""
        uses_packages = any(map(imports_packages, payloads.sources(watch, paths)))
        self.most_import_seconds = THIRD_PARTY_IMPORT_SECONDS if uses_packages else IMPORT_SECONDS
        self._late_import_seconds = (
            self.most_import_seconds if payloads.imports_packages_late(watch, paths) else 0
        )
        self._renamed = payloads.renamed_functions(watch)
        self._stuck: set[tuple[str, ...]] = set()
        """These cases have each cost a process."""
        self._constants = watch.constants
        django_settings = next(filter(None, (each.django_settings for each in sightings)), "")
        self._shared = [
            {
                **payloads.about_modules(watch, side, paths, with_scripts=plainly),
                **payloads.about_edits(watch, side),
                "plainly": plainly,
                "confined": sandbox.confined,
                "import_seconds": self.most_import_seconds,
                "django_settings": django_settings,
                "compiled": watch.compiled[side],
            }
            for side in SIDES
        ]

    def _payload(self, side: int) -> dict[str, Any]:
        """Returns what every job of that tree is told.

        In the new one, a name leads to its renamed function.
        """
        renamed = self._renamed if side == NEW else {}
        names = {alias: renamed.get((at[0], at[1]), at) for alias, at in self.names.table.items()}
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
        """Runs the cases on one tree, and returns them in order, followed by any that the fuzzer finds.

        A case that ends the process costs only itself. With `patient`, no case is skipped for others' hangs.
        """
        found: list[tuple[Case, CaseRun]] = []
        for attempt in range(_MOST_RESTARTS):
            pending = cases[len(found) :]
            # Bundled records cannot tell which case was to blame, so a restart sends them singly.
            singly = attempt > 0 or bool(self._stuck)
            payload = self._fuzzing_payload(side, pending, effort or Effort(), patient=patient, singly=singly)
            job = self.job(side, "fuzzer.main", payload, _STEP_SECONDS, payload["seconds"])
            outcome = await self.sandbox.run(job)
            ending = {"timeout": True} if outcome.ended == "timeout" else {"died": outcome.detail}
            runs = self._read_records(side, outcome.records, pending)
            if runs is None:
                self._note_failed_import(side, ending)
                break
            found += runs
            if len(found) >= len(cases):
                break
            if singly:
                culprit = cases[len(found)]
                self._stuck.add(culprit.lines)
                record = {"steps": [ending], "seconds": _STEP_SECONDS, "limit": _STEP_SECONDS}
                found.append((culprit, CaseRun(record)))
        return found + [(case, SKIPPED) for case in cases[len(found) :]]

    def _fuzzing_payload(
        self, side: int, cases: Sequence[Case], effort: Effort, *, patient: bool, singly: bool
    ) -> dict[str, Any]:
        """Returns the payload for `watching.fuzzer.main`."""
        asked_seconds = min(20, sum(case.seconds for case in cases))
        silence = _STEP_SECONDS if patient else _STEP_SECONDS / 2
        return {
            **self._payload(side),
            "cases": cases,
            "passed_over": [] if patient else self._hopeless(cases),
            "constants": self._constants,
            "methods": self.methods,
            "patient": patient,
            "patience": effort.patience,
            "most": effort.most,
            "seed": effort.seed,
            "at_once": 1 if singly else 100,
            "stuck_seconds": silence + self._late_import_seconds,
            "seconds": 4 + 2 * effort.seconds + len(cases) / 200 + asked_seconds,
            "search_seconds": effort.seconds,
            "files": self._shared[side]["files"] or "Path" in self.names.table,
        }

    def _hopeless(self, cases: Sequence[Case]) -> list[int]:
        """Lists by index the cases with an endless iterator, once such a case has cost a process."""

        def is_endless(lines: tuple[str, ...]) -> bool:
            return any(re.search(_ENDLESS, line) for line in lines)

        if not any(map(is_endless, self._stuck)):
            return []
        return [index for index, case in enumerate(cases) if is_endless(case.lines)]

    def _note_failed_import(self, side: int, ending: dict[str, Any]) -> None:
        """Blames the end of a process on the first module whose import it had not reported."""
        shared = self._shared[side]
        unreported = [name for name in shared["modules"] if name not in self.imports[side]]
        self.imports[side].setdefault((unreported or shared["homes"])[0], ending)

    def _read_records(
        self, side: int, sent: list[Any], cases: Sequence[Case]
    ) -> list[tuple[Case, CaseRun]] | None:
        """Reads what the fuzzer sent, as far as it is well formed.

        Returns None if the imports did not end.
        """
        runs: list[tuple[Case, CaseRun]] | None = None
        paths = _PathReader()
        records = (record for each in sent for record in (each if isinstance(each, list) else [each]))
        with suppress(*MALFORMED):
            for record in records:
                if "module" in record:
                    self.imports[side][record["module"]] = record
                elif "imported" in record:
                    runs = []
                    self.import_seconds = float(record["seconds"])
                    self.on_import[side].update(record["imported"])
                    self._shared[side]["compiled"].update(record["compiled"])
                elif runs is not None:
                    case = cases[record["index"]] if "index" in record else read_case(record["case"])
                    runs.append((case, CaseRun(record, paths.marks_of(record))))
        return runs

    async def record(self, scripts: Sequence[Script], entries: list[str]) -> list[Case]:
        """Runs the scripts on the base, and returns as cases the calls that they make."""
        payload = {
            **self._payload(OLD),
            "scripts": [(each.origin, each.module, each.steps) for each in scripts],
            "entries": entries,
            "recording_seconds": _RECORDING_SECONDS,
        }
        job = self.job(OLD, "example_recorder.main", payload, 4 * _STEP_SECONDS)
        cases: list[Case] = []
        for record in (await self.sandbox.run(job)).records:
            with suppress(*MALFORMED):
                self.names.table = read_names(record["names"]) | self.names.table
                cases += list(map(read_case, record["cases"]))
        return cases


class _PathReader:
    """Reads the marks of one job's records, which spell out each mark and each set of marks only once."""

    def __init__(self) -> None:
        self._marks: list[str] = []
        self._paths: list[frozenset[str]] = []

    def marks_of(self, record: dict[str, Any]) -> frozenset[str]:
        if "marks" in record:
            self._marks += map(sys.intern, record["marks"])
            self._paths.append(frozenset(self._marks[number] for number in record["numbers"]))
        return self._paths[record["path"]] if "path" in record else frozenset()

"""From trials and imports to the entries of an `Examination`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from redraft.code.engine import seed_cases
from redraft.code.engine.decoding import decode
from redraft.code.engine.differences import ending, shown
from redraft.code.engine.edits import Edited
from redraft.code.engine.judging import Trial
from redraft.code.engine.losses import module_losses
from redraft.code.engine.reach import NEW, OLD, Reach
from redraft.code.engine.results import ChangedDefinition, Examination, Gap, Witness
from redraft.code.watching.cases import Names
from redraft.text.python.source import syntax_error
from redraft.text.python.tree import PythonTree
from redraft.text.python.values import clip

Trees = tuple[PythonTree, PythonTree]
Imports = tuple[dict[str, Any], dict[str, Any]]

_GRAVEST_FIRST = ("crashes", "differs", "untested", "same")
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError)


def unrun(edit: Edited, *gaps: Gap) -> ChangedDefinition:
    """Returns an edit's `Change` with only what is known of it without a run, and with those gaps."""
    place = edit.place
    return ChangedDefinition(
        place.path,
        place.part.name,
        place.part.kind,
        "added" if not edit.old else "edited" if edit.new else "removed",
        place.part.line,
        was=edit.old.part.name if edit.old and edit.old.part.name != place.part.name else "",
        public=edit.public,
        facts=tuple(edit.facts),
        gaps=gaps,
        losses=tuple(edit.losses),
    )


def of_modules(trees: Trees, paths: Sequence[str]) -> Iterator[ChangedDefinition]:
    """Yields a change for each module that no longer parses, or that has lost its header or the like."""
    old, new = trees
    for path in (path for path in paths if path in new.files):
        before, after = old.module(path), new.module(path)
        change = ChangedDefinition(path, "", "module", "edited" if path in old.files else "added", 1)
        if before and after and (losses := tuple(module_losses(before, after))):
            yield replace(change, losses=losses)
        elif before and not after:
            error = syntax_error(new.text(path) or "\0")
            told = f"raises SyntaxError ({error.msg}) at line {error.lineno}" if error else "cannot be read"
            yield replace(change, crash=_of_import(new.name(path), "works", told))
        elif not after or (path in old.files and not before):
            whose = "the earlier" if after else "the new"
            yield replace(change, gaps=(Gap(f"{whose} {path} does not parse, so nothing was compared", ()),))


def _of_import(module: str, before: str, after: str) -> Witness:
    """Returns the witness that importing a module ends one way in the base and another way now."""
    return Witness((f"import {module}",), (), "importing it", before, after, (f"import {module}",))


def _fails(report: Any) -> bool:
    """Says whether the report of an import is that of a failure."""
    return bool(report) and "printed" not in report


def of_imports(trees: Trees, paths: Sequence[str], imports: Imports) -> list[ChangedDefinition]:
    """Lists the modules that imported and no longer do. Of those that fail in one place, the first."""
    found: dict[str, ChangedDefinition] = {}
    for path in paths:
        name = trees[NEW].name(path)
        old, new = (side.get(name, {}) for side in imports)
        with suppress(*_MALFORMED):
            # A new module may lack a package, or a framework's set-up, through no fault of its own.
            is_at_fault = new.get("from", "builtins") == "builtins" and "ModuleNotFoundError" not in new.get(
                "raised", ()
            )
            if _fails(new) and not _fails(old) and (old or is_at_fault):
                crash = _of_import(name, "works" if old else "does not exist", ending(new, line=True))
                home, line = new.get("at") or (path, 1)
                found.setdefault(
                    crash.after, ChangedDefinition(str(home), "", "module", "edited", int(line), crash=crash)
                )
    return list(found.values())


def import_failure(trees: Trees, paths: Sequence[str], imports: Imports) -> str | None:
    """Says which of those modules failed to import in either tree, and how, if any did."""
    for side in (OLD, NEW):
        for name in map(trees[side].name, paths):
            with suppress(*_MALFORMED):
                if _fails(imports[side].get(name)):
                    return f"importing the {('earlier', 'new')[side]} {name} {ending(imports[side][name])}"
    return None


def witness(trial: Trial | None, names: Names) -> Witness | None:
    """Turns a trial that showed a difference into a witness for the receipt."""
    if trial is None or trial.difference is None:
        return None
    case = trial.case
    origin = f"{case.origin}, then varied" if case.varied and case.origin != "generated" else case.origin
    lines = tuple(line.encode(errors="backslashreplace").decode() for line in case.lines)
    hangs = "timeout" in trial.new.record["steps"][-1]
    return Witness(lines, tuple(names.imports(" ".join(lines))), origin, *trial.difference, hangs=hangs)


def direct_difference(reach: Reach, trials: list[Trial], names: Names) -> list[Gap]:
    """Returns a gap if a private function's results differ, though no caller's were seen to."""
    differing = [t for t in trials if t.outcome in ("differs", "crashes") and reach in t.touched]
    shown = witness(min(differing, key=lambda trial: len("".join(trial.case.lines)), default=None), names)
    return (
        [Gap(f"{shown}, though no caller was seen to be affected", (reach.edit.place.part.line,))]
        if shown
        else []
    )


def set_aside_tables(trials: list[Trial], reaches: list[Reach]) -> dict[Reach, list[Gap]]:
    """Turns differences in private values into gaps.

    A private value is no caller's business, but one that changed to no seen effect was not examined.
    """
    found: dict[Reach, list[Gap]] = {}
    for reach in filter(seed_cases.is_table, reaches):
        part = reach.edit.place.part
        for trial in (each for each in trials if each.case.entry in reach.keys and each.outcome == "differs"):
            trial.outcome, trial.difference = "unknown", None
            with suppress(*_MALFORMED):
                old, new = (seen.record["steps"][-1]["value"] for seen in (trial.old, trial.new))
                if _contents(decode(old)) == _contents(decode(new)):
                    continue
                told = f"{part.name} was {shown(old, 50)} and is now {shown(new, 50)}"
                found[reach] = [Gap(f"{told}, and no input showed what that does", (part.line,))]
    return found


def _contents(value: Any) -> Any:
    """Writes a value so that a sequence's order and type do not count."""
    return sorted(map(repr, value)) if isinstance(value, list | tuple | frozenset) else repr(value)


def summary(trials: list[Trial], names: Names) -> Examination:
    """Counts a search's trials, and picks out its remarks, any shared crash and its workloads."""

    def simplest(outcome: str) -> Trial | None:
        found = (trial for trial in trials if trial.outcome == outcome and trial.case.standing < 2)
        return min(found, key=lambda trial: (trial.size, len("".join(trial.case.lines))), default=None)

    remarks = []
    if aside := witness(simplest("aside"), names):
        remarks.append(f"Not counted, since a caller is unlikely to pass it: {aside}.")
    slow = simplest("slow")
    if slow and "timeout" in slow.old.record.get("steps", [{}])[-1]:
        remarks.append(f"The earlier version gave no answer in time to {clip('; '.join(slow.case.lines))}.")
    shared = witness(simplest("shared"), names)
    agreeing = [trial for trial in trials if trial.outcome == "agrees"]
    return Examination(
        agreed=len(agreeing),
        tried=sum(trial.outcome not in ("unknown", "slow") for trial in trials),
        shared_crash=f"{clip(shared.call)} {shared.after}" if shared else "",
        workloads=workloads([t for t in agreeing if t.case.given and t.case.seconds < 5], names),
        remarks=tuple(remarks),
    )


def workloads(trials: list[Trial], names: Names) -> tuple[str, ...]:
    """Returns the source of the slowest few agreeing trials, with their imports, for timing."""
    usable = [trial for trial in trials if trial.is_workload]
    usable.sort(key=lambda trial: -trial.old.record.get("seconds", 0))
    return tuple("\n".join([*names.imports(" ".join(t.case.lines)), *t.case.lines]) for t in usable[:8])


def merged(changes: list[ChangedDefinition], parts: list[Examination]) -> Examination:
    """Joins the examinations of several batches of edits into one, the gravest changes first."""
    found = list(dict.fromkeys([*changes, *(change for part in parts for change in part.changes)]))
    found = [each for each in found if each.kind != "import" or each.outcome != "same"]
    found.sort(key=lambda each: (_GRAVEST_FIRST.index(each.outcome), each.path, each.line))
    return Examination(
        tuple(found),
        sum(part.agreed for part in parts),
        sum(part.tried for part in parts),
        next((part.shared_crash for part in parts if part.shared_crash), ""),
        tuple(source for part in parts for source in part.workloads),
        tuple(dict.fromkeys(remark for part in parts for remark in part.remarks)),
        tuple(source for part in parts for source in part.large_workloads),
    )

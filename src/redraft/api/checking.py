"""`check` and `compare`: the loop's own checks and gate, on texts that already exist."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from redraft.core import history
from redraft.core.blocking import wait_for
from redraft.core.errors import UsageError
from redraft.core.evidence import Decision
from redraft.core.probes import Probe
from redraft.core.protocols import Step
from redraft.core.record import CheckResult, Comparison, Run, amend, progressed
from redraft.core.task import Document, Role, Task
from redraft.core.versions import Version
from redraft.files.reading.document import from_text, read_document, shown
from redraft.loop import plan
from redraft.loop.strategies.base import verdict
from redraft.runs.options import CheckOptions, CompareOptions, Text, known_only, settings_from
from redraft.runs.session import NoSandbox, Session, models_from
from redraft.runs.tasks import check_functions, several, task_from
from redraft.text.document import counting
from redraft.text.suffixes import is_program, language_of_file


def check(text: Text, **options: Unpack[CheckOptions]) -> CheckResult:
    """Run the checks on a text (`str`) or a file (`Path`). Only `critic_model` brings in a model."""
    return wait_for(acheck(text, options))


def compare(before: Text, after: Text, **options: Unpack[CompareOptions]) -> Comparison:
    """Put `after` through the gate against `before`. No model is used, unless `judge_model` is given."""
    return wait_for(acompare(before, after, options))


async def acheck(text: Text, options: Mapping[str, Any], no_sandbox: NoSandbox = None) -> CheckResult:
    """Does the work of `check`. `no_sandbox` is told if code cannot be run here."""
    known_only(options, CheckOptions)
    session = _session(text, options, "critic")

    def next_step(run: Run) -> Step | None:
        wanted = session.models and run.versions[0].critique is None
        step = plan.due(run) or (plan.prepared(run, Step("critique", 0)) if wanted else None)
        return None if run.stop_reason else step

    run = await replace(session, no_sandbox=no_sandbox).finish(plan=next_step)
    version = run.versions[0]
    return CheckResult(
        passed=version.passed is True,
        # With one text, the checks of an edit cannot fail, and so are no evidence.
        findings=tuple(f for f in version.findings if (f.kind, f.status) != ("edit", "pass")),
        words=version.words,
        remarks=(*version.remarks, *run.brief.remarks, *run.warnings),
        critique=version.critique,
        checklist=run.brief.checklist,
        unchecked=run.unchecked,
        usage=run.usage,
        error=run.error,
    )


async def acompare(
    before: Text, after: Text, options: Mapping[str, Any], no_sandbox: NoSandbox = None
) -> Comparison:
    """Does the work of `compare`. `no_sandbox` is told if code cannot be run here."""
    known_only(options, CompareOptions)
    file = os.fspath(after) if isinstance(after, os.PathLike) else ""
    if options.get("recipe") is None and is_program(file):
        options = {**options, "recipe": "code"}
    session = _session(_in_its_place(before, after, options.get("encoding")), options, "judge", file)
    new = _read_after(after, options.get("encoding"), code=history.is_code(session.run))
    candidate = Version(
        text=new.text, origin="revision", round=1, parent=0, rival=0, words=counting.words(new.text)
    )
    pair = session.run._with(versions=(*session.run.versions, candidate))
    run = await weighed(replace(session, run=pair, no_sandbox=no_sandbox))
    decision = run.versions[1].decision
    assert decision is not None
    contrast = run.versions[1].contrast
    return Comparison(
        verdict=decision.verdict,
        cause=decision.cause,
        tier=decision.tier,
        reason=decision.reason,
        language=run.task.language,
        before=run.versions[0],
        after=run.versions[1],
        remarks=(*(contrast.remarks if contrast else ()), *new.how_read, *run.brief.remarks, *run.warnings),
        usage=run.usage,
        error=run.error,
    )


async def weighed(session: Session) -> Run:
    """Checks both versions of a session's run, and returns it with the gate's verdict on the second."""

    def next_step(run: Run) -> Step | None:
        step = plan.due(run) if run.versions[0].checked else Step("check", 0)
        return None if run.stop_reason or not step or step.kind == "decide" else plan.prepared(run, step)

    run = await session.finish(plan=next_step)
    decision = None if run.error_kind == "internal" else verdict(run)
    if not isinstance(decision, Decision):
        decision = Decision(verdict="unproven", cause="untested", reason="The two could not be compared.")
    return amend(run, 1, decision=decision)


def _in_its_place(before: Text, after: Text, encoding: str | None) -> Text | Document:
    """Returns `before`, given the path of `after` if it is a stray copy of a package's module.

    An old copy, such as one from git, can only be run where the new one stands.
    """
    if not (isinstance(before, os.PathLike) and isinstance(after, os.PathLike)):
        return before
    old, new = (Path(file).absolute().parent.joinpath("__init__.py").is_file() for file in (before, after))
    if old or not new or Path(after).suffix != ".py":
        return before
    return read_document(Path(before), encoding=encoding, convert=False)._with(
        name=Path(after).name, path=os.path.abspath(after)
    )


def _session(text: Text | Document, options: Mapping[str, Any], role: Role, twin: str = "") -> Session:
    """Sets up a run that has the text as its draft, and at most one model, in `role`.

    `twin` is the file of the other version, in a comparison.
    """
    if text is None:
        raise UsageError("There is no text to check. Give text (str) or a file (Path).")
    if isinstance(text, list | tuple):
        raise UsageError(f"The draft must be text (str) or a file (Path), not {type(text).__name__}.")
    if isinstance(text, os.PathLike) and os.path.isdir(text):
        raise UsageError(f"{shown(Path(text))} is a folder. Name a file in it.")
    task = task_from(options.get("request"), {**options, "draft": text})._with(as_is=role == "critic")
    if task.language and task.draft and not language_of_file(task.draft.name):
        task = task._with(language=language_of_file(twin) or task.language)
    if task.workspace and task.draft and task.draft.path and os.path.isfile(twin):
        from redraft.files.trees.projects import workspace_of_either

        task = task._with(workspace=workspace_of_either(task.draft.path, twin))
    if options.get("probes"):
        task = task._with(probes=_probes(task, options, twin))
    settings = settings_from({**options, "strategy": "single", "judge": role == "judge"})
    models = {}
    if options.get(f"{role}_model") is not None:
        model = models_from(options, named={})[role]
        # The writer takes the notes on a source that is too long for the window.
        models = {role: model, "writer": model}
    session = Session.of(
        task, settings._with(judge=settings.judge and bool(models)), models, check_functions(options)
    )
    return replace(session, run=progressed(session.run, inputs=()))


def _probes(task: Task, options: Mapping[str, Any], twin: str) -> tuple[Probe, ...]:
    """Reads the user's probes. Each may import the code by the name of either version's file."""
    from redraft.code.examine.probes.given import probes_from

    if task.recipe.kind != "code":
        raise UsageError("A probe runs code, and this is compared as prose. Give --recipe code, or no probe.")
    given = several(options["probes"])
    probes = probes_from(given, None, options.get("encoding"))
    for each, probe in zip(given, probes, strict=True):
        if probe.command and isinstance(each, str):
            raise UsageError(f"{probe.name} is not Python. Here only a probe in a file can have a command.")
    files = (os.path.abspath(each) if isinstance(each, os.PathLike) else "" for each in given)
    return tuple(
        probe._with(alias=Path(twin).stem, file=file) for probe, file in zip(probes, files, strict=True)
    )


def _read_after(text: object, encoding: str | None, *, code: bool) -> Document:
    """Reads the new version of a comparison, from a file or from text."""
    if isinstance(text, os.PathLike):
        # An empty candidate is not bad input: it is a version, and the gate calls it worse.
        return read_document(Path(text), encoding=encoding, convert=not code, allow_empty=True)
    if not isinstance(text, str):
        raise UsageError(f"after must be text (str) or a file (Path), not {type(text).__name__}.")
    return from_text(text, "after")

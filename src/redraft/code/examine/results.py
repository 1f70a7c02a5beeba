"""Declares what an examination found, in the terms that the gate and the receipts need."""

from dataclasses import dataclass, field

from redraft.code.engine.results import ChangedDefinition, Examination
from redraft.code.speed.speed import Paired
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast, Finding
from redraft.core.probes import Probed
from redraft.core.review import File, TestNote
from redraft.text.python.values import clip


@dataclass
class Examined:
    """Holds all that one examination found."""

    findings: list[Finding] = field(default_factory=list)
    """With no base, these are all that was found of the one tree."""
    wants_inputs: bool = False
    cannot_run: str = ""
    """This says why there is no sandbox, and the remedy, if something had to be run."""
    code: list[str] = field(default_factory=list)
    """These files were examined as Python, and `roots` are the folders that they are imported from."""
    roots: tuple[str, ...] = ()
    untouched: list[ChangedDefinition] = field(default_factory=list)
    """No definition has changed in these modules."""
    seen: Examination = field(default_factory=Examination)
    """This is what the engine saw, before anything was excused."""
    definitions: list[tuple[ChangedDefinition, list[Effect]]] = field(default_factory=list)
    """Each changed definition comes with its effects. An `undo` counts from the start of its file."""
    required: list[Paired] = field(default_factory=list)
    """These are the tests that were broken or gained, on the base and on the new tree."""
    measured: list[Paired] = field(default_factory=list)
    timed: dict[str, list[Paired]] = field(default_factory=dict)
    """These are the measurements of each file that was timed."""
    tests: list[TestNote] = field(default_factory=list)
    tests_passed: int = 0
    commands: list[Finding] = field(default_factory=list)
    base_commands: list[Finding] = field(default_factory=list)
    covered: list[File] = field(default_factory=list)
    listed: list[File] = field(default_factory=list)
    general: list[Effect] = field(default_factory=list)
    """These effects belong to no one definition or file."""
    probes: list[Probed] = field(default_factory=list)
    example: str = ""
    """This test, or file of tests, shows how the changed code is set up."""
    excused: frozenset[str] = frozenset()
    """A test that newly passes allows these definitions to differ, each as "path:name"."""
    difference: str | None = None
    remarks: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)

    @property
    def effects(self) -> list[Effect]:
        of_definitions = (effect for _, effects in self.definitions for effect in effects)
        return [*of_definitions, *self.other_effects]

    @property
    def other_effects(self) -> list[Effect]:
        return [*self.general, *(effect for file in (*self.covered, *self.listed) for effect in file.effects)]

    def contrast(self) -> Contrast:
        witness = next((change.difference for change in self.seen.changes if change.difference), None)
        blind = None
        if witness:
            before, after = (each.removeprefix("returns ") for each in (witness.before, witness.after))
            blind = clip(witness.call, 200), before, after
        return Contrast(
            before=tuple(before for before, _ in self.measured),
            after=tuple(after for _, after in self.measured),
            difference=self.difference,
            blind_difference=blind,
            agreed=self.seen.agreed,
            effects=tuple(self.effects),
            probes=tuple(self.probes),
            remarks=tuple(self.remarks),
        )

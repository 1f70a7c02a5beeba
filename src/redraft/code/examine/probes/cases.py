"""Judges one case of a probe by how it ended in each tree."""

from dataclasses import dataclass, field

from redraft.code.engine import noise
from redraft.code.examine.probes import outputs
from redraft.code.examine.probes.outputs import Parted
from redraft.code.examine.probes.placement import PlacedProbe, is_in_the_code
from redraft.code.tests.records import CaseFault, CaseResult
from redraft.core.probes import ProbeOutcome

Pair = tuple[CaseResult | None, CaseResult | None]


@dataclass
class ProbeCase:
    """Holds one run of a probe in both trees. A script is one case, and so is each test of a file."""

    key: str
    placed: PlacedProbe
    results: Pair
    outcome: ProbeOutcome = "nothing"
    detail: str = ""
    parted: Parted | None = None
    is_sound: bool = False
    """The base runs it steadily, so the calls that it makes are inputs."""
    reached: set[str] = field(default_factory=set)
    """It ran changed lines of these, each as "path:name"."""

    @property
    def needs_another_run(self) -> bool:
        old, new = self.results
        if not (old and new and old.status == "pass"):
            return False
        return new.status != "pass" or outputs.text_of(old) != outputs.text_of(new)

    def judge(self, again: Pair) -> None:
        """Sets the outcome, with the help of a second run of each tree, in which chance fell otherwise."""
        old, new = self.results
        if old is None or new is None:
            self.detail = "the time ran out"
        elif old.status != "pass":
            self.outcome = "mended" if new.status == "pass" else "nothing"
            # The base's failure is the very bug that this probe was written to show.
            is_the_bug = self.placed.probe.of_a_bug and old.fault is not None and is_in_the_code(old.fault)
            self.is_sound = is_the_bug and self.outcome == "mended" and not (old.fault and old.fault.hung)
            self.detail = (
                f"on the earlier version {outputs.ending(old.fault or CaseFault(message='was skipped'))}"
            )
        elif not self.needs_another_run:
            self.outcome, self.is_sound = "agrees", True
        elif again[0] is None or again[1] is None:
            self.detail = "it seemed to differ, and the time ran out before that was confirmed"
        elif again[0].status != "pass" or (new.status != "pass") > (again[1].status != "pass"):
            self.detail = "it fails only sometimes"
        elif new.status != "pass":
            self._judge_failure(new.fault or CaseFault(message="was skipped"))
        else:
            self._judge_outputs((old, again[0]), (new, again[1]))

    def dismiss(self, why: str) -> None:
        self.outcome, self.detail, self.parted = "nothing", why, None

    def _judge_failure(self, fault: CaseFault) -> None:
        said = outputs.ending(fault)
        in_the_code = is_in_the_code(fault)
        if fault.forbidden or fault.missing or not (self.reached or in_the_code or self.placed.probe.command):
            # It may have patched a name that the module no longer imports, which no caller would notice.
            self.detail = f"on the new version {said}"
            return
        is_crash = fault.hung or (in_the_code and not fault.deliberate)
        self.outcome, self.is_sound = "crashes" if is_crash else "differs", not fault.hung
        self.parted = Parted(
            fault.line_in(self.placed.path) or 0, "runs", f"fails ({said.removeprefix('it ')})"
        )

    def _judge_outputs(self, old: tuple[CaseResult, CaseResult], new: tuple[CaseResult, CaseResult]) -> None:
        first = outputs.steady(old[0], old[1], new[0])
        second = outputs.steady(old[1], old[0], new[1])
        if new[1].status == "pass" and first[0] != first[1] and second[0] != second[1]:
            self.outcome, self.is_sound = "differs", True
            self.parted = outputs.parted(first, old[0])
        elif any(noise.MASK in text for text in (*first, *second)) or first[0] != first[1]:
            self.detail = "what it prints varies from run to run"
        else:
            self.outcome, self.is_sound = "agrees", True

"""The checks of two versions, lined up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from redraft.core.evidence import Contrast, Finding, Tier
from redraft.core.versions import Version
from redraft.report.formatting import Tone, count

Change = Literal["fixed", "broken", "improved", "worsened"]

_CHANGE_TONE: dict[Change | None, Tone] = {
    "fixed": "good",
    "improved": "good",
    "broken": "bad",
    "worsened": "bad",
}
_FEW = 8


@dataclass(frozen=True)
class Row:
    latest: Finding
    """The finding after, or the one before if the check did not run again."""
    before: Finding | None = None
    after: Finding | None = None
    change: Change | None = None
    paired: bool = True

    @property
    def name(self) -> str:
        return self.latest.check

    @property
    def tier(self) -> Tier:
        return self.latest.tier

    @property
    def tone(self) -> Tone:
        return _CHANGE_TONE.get(self.change, "plain")

    @property
    def sound(self) -> bool:
        """It passes wherever it should have run, and there is no change to report."""
        sides = (self.before, self.after) if self.paired else (self.after,)
        return self.change is None and all(f is not None and f.status == "pass" for f in sides)


@dataclass(frozen=True)
class CheckTable:
    rows: tuple[Row, ...]
    """Required checks first; within a tier, what needs attention first."""
    folded: tuple[Row, ...]
    """Required checks that pass throughout, when there are too many to list."""
    paired: bool
    """Whether there is a before as well as an after."""

    @property
    def every(self) -> tuple[Row, ...]:
        return self.rows + self.folded

    @property
    def notable(self) -> list[Row]:
        """The rows with something to report, across tiers: those that changed come first."""
        return sorted((row for row in self.rows if not row.sound), key=lambda row: row.change is None)

    @property
    def unchanged(self) -> list[Row]:
        return [row for row in self.rows if row.sound]

    @property
    def progress(self) -> str:
        """How many required checks pass, before and after; empty when there are none."""
        sides = ([row.before for row in self.every], [row.after for row in self.every])
        scores = [_score(filter(None, side)) for side in sides[not self.paired :]]
        return " → ".join(f"{passed:,}/{total:,}" for passed, total in scores) if scores[-1][1] else ""

    def passing(self, noun: str = "required check") -> str:
        """How the required checks stand in the later version."""
        findings = [row.after for row in self.every if row.after and row.after.tier == "required"]
        passed, total = _score(findings)
        unknown = sum(finding.status == "unknown" for finding in findings)
        rest = f"; {unknown:,} could not run" if unknown else ""
        return f"{passed:,} of {count(total, noun)} passed{rest}" if total else f"no {noun}s"

    @property
    def folded_note(self) -> str:
        others = any(row.tier == "required" for row in self.rows)
        return f"{count(len(self.folded), 'more required check' if others else 'required check')} passed"


def single(findings: Sequence[Finding], *, orders: bool = False) -> CheckTable:
    """`orders` keeps what each says to a reviser, for a reader who is one."""
    shown = findings if orders else _by_name(findings).values()
    return _table([Row(f, after=f, paired=False) for f in shown], paired=False)


def paired(before: Version, after: Version, contrast: Contrast | None = None) -> CheckTable:
    """`contrast` is for two versions that were measured side by side."""
    old = _by_name((*before.findings, *(contrast.before if contrast else ())))
    new = _by_name((*after.findings, *(contrast.after if contrast else ())))
    together = {f.check for f in contrast.after} if contrast else set()
    rows = [
        Row(latest, old.get(name), new.get(name), _change(old.get(name), new.get(name), name in together))
        for name, latest in (old | new).items()
    ]
    return _table(rows, paired=True)


def _score(findings: Iterable[Finding]) -> tuple[int, int]:
    """How many required checks pass, and how many there are."""
    required = [f.status for f in findings if f.tier == "required"]
    return required.count("pass"), len(required)


def _by_name(findings: Iterable[Finding]) -> dict[str, Finding]:
    return {f.check: f._with(detail=f.seen) if f.order else f for f in findings}


def _change(before: Finding | None, after: Finding | None, together: bool) -> Change | None:
    if before is None or after is None:
        return None
    if before.status == "pass" and after.status == "fail":
        return "broken"
    if before.status == "fail" and after.status == "pass":
        return "fixed"
    if "unknown" in (before.status, after.status):
        return "broken" if before.status == "pass" and after.tier == "required" else None
    if after.tier == "measured" and before.value is not None and after.value is not None:
        # Timings taken apart may be of different input sizes, so they show no direction.
        if (before.curve or after.curve) and not together:
            return None
        return _direction(after.value - before.value, max(before.noise or 0, after.noise or 0))
    return _direction((after.shortfall or 0) - (before.shortfall or 0), 1e-9)


def _direction(growth: float, noise: float) -> Change | None:
    if abs(growth) <= noise:
        return None
    return "worsened" if growth > 0 else "improved"


def _table(rows: list[Row], *, paired: bool) -> CheckTable:
    rows.sort(key=lambda row: (row.tier != "required", row.tone != "bad", _passes(row), row.sound))
    quiet = {row.name for row in rows if row.sound and row.tier == "required"}
    hidden = quiet if len(quiet) > _FEW else set()
    shown = tuple(row for row in rows if row.name not in hidden)
    return CheckTable(shown, tuple(row for row in rows if row.name in hidden), paired)


def _passes(row: Row) -> bool:
    return row.latest.status == "pass"

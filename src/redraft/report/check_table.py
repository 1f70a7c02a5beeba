"""The checks of one version or of two, lined up in rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from redraft.core.evidence import Finding, Tier
from redraft.report.formatting import Tone
from redraft.text.plurals import plural

Movement = Literal["fixed", "broken", "improved", "worsened"]

_CHANGE_TONE: dict[Movement | None, Tone] = {
    "fixed": "good",
    "improved": "good",
    "broken": "bad",
    "worsened": "bad",
}


@dataclass(frozen=True)
class CheckRow:
    latest: Finding
    """This is the finding after, or the one before if the check did not run again."""
    before: Finding | None = None
    after: Finding | None = None
    change: Movement | None = None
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
        """Says whether the check passes wherever it should have run, with no change to report."""
        sides = (self.before, self.after) if self.paired else (self.after,)
        return self.change is None and all(f is not None and f.status == "pass" for f in sides)


@dataclass(frozen=True)
class CheckTable:
    rows: tuple[CheckRow, ...]
    """Required checks come first, and within a tier those that need attention."""
    folded: tuple[CheckRow, ...]
    """These required checks pass throughout, and are too many to list."""
    paired: bool
    """There is a before as well as an after."""

    @property
    def every(self) -> tuple[CheckRow, ...]:
        return self.rows + self.folded

    @property
    def notable(self) -> list[CheckRow]:
        """Lists the rows with something to report, across tiers: those that changed come first."""
        return sorted((row for row in self.rows if not row.sound), key=lambda row: row.change is None)

    @property
    def unchanged(self) -> list[CheckRow]:
        return [row for row in self.rows if row.sound]

    @property
    def progress(self) -> str:
        """Counts the required checks that pass, as in "2/3 → 3/3", or is empty if there are none."""
        scores = [_score(row.after for row in self.every if row.after)]
        if self.paired:
            scores.insert(0, _score(row.before for row in self.every if row.before))
        return " → ".join(f"{passed:,}/{total:,}" for passed, total in scores) if scores[-1][1] else ""

    def passing(self, noun: str = "required check") -> str:
        """Says how the required checks stand in the later version."""
        findings = [row.after for row in self.every if row.after and row.after.tier == "required"]
        passed, total = _score(findings)
        unknown = sum(finding.status == "unknown" for finding in findings)
        rest = f"; {unknown:,} could not run" if unknown else ""
        return f"{passed:,} of {plural(total, noun)} passed{rest}" if total else f"no {noun}s"

    @property
    def folded_note(self) -> str:
        others = any(row.tier == "required" for row in self.rows)
        return f"{plural(len(self.folded), 'more required check' if others else 'required check')} passed"


def _score(findings: Iterable[Finding]) -> tuple[int, int]:
    """Returns how many required checks pass, and how many there are."""
    required = [f.status for f in findings if f.tier == "required"]
    return required.count("pass"), len(required)

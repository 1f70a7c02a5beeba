"""Lines up the findings of one version or of two, and says which checks were fixed or broken."""

from collections.abc import Iterable, Sequence

from redraft.core.evidence import Contrast, Finding
from redraft.core.versions import Version
from redraft.report.check_table import CheckRow, CheckTable, Movement

_FEW = 8


def single(findings: Sequence[Finding], *, orders: bool = False) -> CheckTable:
    """Tabulates one version's findings. `orders` keeps what each tells a reviser to do."""
    shown = findings if orders else _by_name(findings).values()
    return _table([CheckRow(f, after=f, paired=False) for f in shown], paired=False)


def paired(before: Version, after: Version, contrast: Contrast | None = None) -> CheckTable:
    """Tabulates two versions' findings, with any that `contrast` measured side by side."""
    old = _by_name((*before.findings, *(contrast.before if contrast else ())))
    new = _by_name((*after.findings, *(contrast.after if contrast else ())))
    together = {f.check for f in contrast.after} if contrast else set()
    rows = [
        CheckRow(
            latest, old.get(name), new.get(name), _movement(old.get(name), new.get(name), name in together)
        )
        for name, latest in (old | new).items()
    ]
    return _table(rows, paired=True)


def _by_name(findings: Iterable[Finding]) -> dict[str, Finding]:
    return {f.check: f._with(detail=f.seen) if f.order else f for f in findings}


def _movement(before: Finding | None, after: Finding | None, together: bool) -> Movement | None:
    """Says how a check moved between two versions. `together` means that both were timed in one go."""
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


def _direction(growth: float, noise: float) -> Movement | None:
    """Says which way a measure moved, where lower is better and a move within the noise is none."""
    if abs(growth) <= noise:
        return None
    return "worsened" if growth > 0 else "improved"


def _table(rows: list[CheckRow], *, paired: bool) -> CheckTable:
    """Sorts the rows, and folds away the required checks that pass throughout if they are many."""
    rows.sort(key=lambda row: (row.tier != "required", row.tone != "bad", _passes(row), row.sound))
    quiet = {row.name for row in rows if row.sound and row.tier == "required"}
    hidden = quiet if len(quiet) > _FEW else set()
    shown = tuple(row for row in rows if row.name not in hidden)
    return CheckTable(shown, tuple(row for row in rows if row.name in hidden), paired)


def _passes(row: CheckRow) -> bool:
    return row.latest.status == "pass"

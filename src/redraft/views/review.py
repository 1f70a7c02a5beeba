"""What is said of a review, whatever it is laid out in."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from redraft.core.effects import Effect
from redraft.core.review import Change, Outcome, Review, TestNote, TestOutcome
from redraft.views import account, formatting
from redraft.views.formatting import SIGN, Tone, count
from redraft.views.headlines import CAUSES, Headline

_OUTCOMES: dict[Outcome, tuple[str, Tone]] = {
    "crashes": ("new crash", "bad"),
    "differs": ("differs", "warn"),
    "slower": ("slower", "bad"),
    "untested": ("not run", "warn"),
    "intended": ("differs, as intended", "good"),
    "faster": ("faster", "good"),
    "added": ("", "plain"),
    "same": ("", "plain"),
}
_TESTS: dict[TestOutcome, tuple[str, Tone]] = {
    "broken": ("now fails", "bad"),
    "deleted": ("", "warn"),
    "skipped": ("", "warn"),
    "weakened": ("weakened", "warn"),
    "gained": ("", "good"),
    "failing": ("", "plain"),
}


@dataclass(frozen=True)
class Row:
    """One definition, test, file or claim."""

    tone: Tone
    name: str
    label: str
    detail: str
    path: str = ""
    line: int = 0
    below: list[tuple[str, str]] = field(default_factory=list)
    """Labelled lines: the input, and the two results."""
    test: str = ""
    counts: bool = False
    """It is harm, or a doubt, that the verdict rests on."""

    @property
    def sign(self) -> str:
        return SIGN[self.tone]

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def said(self) -> str:
        return ": ".join(filter(None, (self.label, self.detail)))


def headline(review: Review) -> Headline:
    title = f"Unproven: {CAUSES[review.cause]}" if review.cause else review.verdict.capitalize()
    if not review.files:
        return Headline(f"Same: {review.head} does not differ from {review.base}", "plain")
    tally = [
        (sum(change.outcome == "crashes" for change in review.changes), "new crash", "new crashes"),
        (sum(note.outcome == "broken" for note in review.tests), "test now fails", "tests now fail"),
        (
            sum(change.outcome == "slower" for change in review.changes),
            "definition is slower",
            "definitions are slower",
        ),
    ]
    if review.verdict == "better":
        tally = [
            (sum(note.outcome == "gained" for note in review.tests), "test newly passes", "tests newly pass"),
            (
                sum(change.outcome == "faster" for change in review.changes),
                "definition is faster",
                "definitions are faster",
            ),
        ]
    told = ", ".join(f"{n} {one if n == 1 else many}" for n, one, many in tally if n)
    if review.verdict == "same":
        ran = review.changes or review.commands or review.tests_passed
        told = "no difference was found" if ran else "no code was run"
    if told and not review.cause:
        title += f": {told}"
    is_listed = (
        review.verdict == "same" or (told and not review.cause) or any(row.counts for row in rows(review))
    )
    return Headline(title, formatting.VERDICT_TONE[review.verdict], "" if is_listed else review.reason)


def rows(review: Review) -> list[Row]:
    return [row for _, some in groups(review) for row in some]


def groups(review: Review) -> list[tuple[str, list[Row]]]:
    commands = [
        Row(formatting.STATUS_TONE[f.status], f.check, "", f.detail, counts=f.status != "pass")
        for f in review.commands
    ]
    claims = [
        Row(
            "bad" if c.confirmed else "plain",
            c.issue,
            "confirmed" if c.confirmed else "not confirmed",
            c.detail,
            test=c.test if c.confirmed else "",
            counts=c.confirmed and bool(c.test),
        )
        for c in review.claims
    ]
    titled = (
        ("Definitions", list(map(_of_change, review.changes))),
        ("Tests", [*map(_of_test, review.tests), *commands]),
        ("The critic's claims", claims),
        ("Prose", [row for file in review.prose for row in _of_prose(file.path, file.detail, file.effects)]),
        ("Not examined", [Row("plain", file.path, "", file.detail) for file in review.not_examined]),
    )
    return [(title, some) for title, some in titled if some]


def footing(review: Review) -> str:
    if not review.files:
        return ""
    facts = [f"{count(review.files, 'file')} changed in {review.head}, against {review.base}"]
    facts += [f"{count(review.tests_passed, 'test')} passed"] * bool(review.tests_passed)
    if review.usage.calls:
        facts += [f"tokens: {formatting.tokens(review.usage)}", f"cost: {formatting.cost(review.usage)}"]
    return " · ".join([*facts, formatting.duration(review.seconds)])


def _of_change(change: Change) -> Row:
    label, tone = _OUTCOMES[change.outcome]
    shown = next((e for e in change.effects if e.call), None)
    below, detail = [], change.detail
    if shown:
        origin = f"  ({shown.call_origin})" * (
            shown.call_origin not in ("generated", "importing it", "its value")
        )
        below = [("input", shown.call + origin), ("was", shown.before), ("now", shown.after)]
        detail = "" if shown.detail == detail else detail
    grave = change.outcome in ("crashes", "differs", "untested")
    if grave:
        below += [
            ("also", e.detail)
            for e in change.effects
            if e.counts and not e.call and e.detail != change.detail
        ]
    if change.outcome == "untested":
        label = f"the same on {count(change.inputs, 'input')}, but" if change.inputs else ""
        label, detail = "", f"{label} {detail}".strip()
    name = change.name or "the module"
    return Row(
        tone, name, label, detail, change.path, change.line, below, change.test, grave or tone == "bad"
    )


def _of_test(note: TestNote) -> Row:
    label, tone = _TESTS[note.outcome]
    return Row(tone, note.name or "the file", label, note.detail, note.path, note.line, counts=tone == "bad")


def _of_prose(path: str, detail: str, effects: tuple[Effect, ...]) -> Iterator[Row]:
    for effect in account.listed(effects):
        one = account.item(effect)
        sides = list(zip(("was", "now"), one.sides or (), strict=False))
        yield Row(
            one.tone,
            one.label,
            "",
            one.detail,
            path,
            min(effect.lines, default=0),
            sides,
            counts=effect.counts,
        )
    if not effects:
        yield Row("plain", path, "", detail)

"""What is said of a review, whatever it is laid out in."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from redraft.core.effects import Effect
from redraft.core.probes import Probed
from redraft.core.review import Change, File, Outcome, Review, TestNote, TestOutcome
from redraft.report import account, formatting
from redraft.report.formatting import SIGN, Tone, count
from redraft.report.headlines import CAUSES, Headline

_OUTCOMES: dict[Outcome, tuple[str, Tone]] = {
    "crashes": ("new crash", "bad"),
    "differs": ("differs", "warn"),
    "slower": ("slower", "bad"),
    "untested": ("", "warn"),
    "intended": ("changed on purpose", "good"),
    "mended": ("", "good"),
    "faster": ("faster", "good"),
    "added": ("", "plain"),
    "same": ("", "plain"),
}
_TESTS: dict[TestOutcome, tuple[str, Tone]] = {
    "broken": ("now fails", "bad"),
    "bent": ("bent", "warn"),
    "deleted": ("", "warn"),
    "skipped": ("", "warn"),
    "weakened": ("weakened", "warn"),
    "updated": ("", "warn"),
    "gained": ("", "good"),
    "varies": ("", "plain"),
    "failing": ("", "plain"),
}
_MOST_FAILING = 3
_TALLIED = {
    "worse": {
        "crashes": ("new crash", "new crashes"),
        "broken": ("test now fails", "tests now fail"),
        "slower": ("definition is slower", "definitions are slower"),
    },
    "better": {
        "gained": ("test newly passes", "tests newly pass"),
        "mended": ("crash is gone", "crashes are gone"),
        "faster": ("definition is faster", "definitions are faster"),
    },
}


@dataclass(frozen=True)
class Row:
    """One definition, test, file or probe."""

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
    aside: bool = False
    """It is only listed, and nothing is claimed of it."""

    @property
    def sign(self) -> str:
        return "·" if self.aside else SIGN[self.tone]

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def said(self) -> str:
        return ": ".join(filter(None, (self.label, self.detail)))


def headline(review: Review) -> Headline:
    if not review.files:
        return Headline(f"Same: {review.head} does not differ from {review.base}", "plain")
    seen = Counter[str]([*(c.outcome for c in review.changes), *(note.outcome for note in review.tests)])
    tallied = _TALLIED.get(review.verdict, {}).items()
    told = ", ".join(f"{seen[what]} {words[seen[what] > 1]}" for what, words in tallied if seen[what])
    if review.verdict == "same":
        told = _how_far_the_same(review)
    elif review.verdict == "unproven":
        told = _why_unproven(review)
    is_listed = (told and review.verdict != "unproven") or any(row.counts for row in rows(review))
    is_listed = is_listed or any(note.outcome == "updated" for note in review.tests)
    title = ": ".join(filter(None, (review.verdict.capitalize(), told)))
    return Headline(title, formatting.VERDICT_TONE[review.verdict], "" if is_listed else review.reason)


def _how_far_the_same(review: Review) -> str:
    compared = [change for change in review.changes if change.inputs]
    if compared and all(change.only_tests for change in compared):
        return "no difference on the tests' own calls, which could not be varied"
    if any(change.only_tests for change in compared):
        return "no difference was found, in part only on the tests' own calls"
    ran = review.changes or review.commands or review.tests_passed
    return "no difference was found" if ran else "no code was run"


def _why_unproven(review: Review) -> str:
    differs = any(change.outcome == "differs" for change in review.changes)
    if review.cause == "changed" and not differs and any(note.counts for note in review.tests):
        return "a test no longer checks what it did"
    if review.cause is None and any(note.outcome == "updated" for note in review.tests):
        return "behaviour changed, and its tests were edited to match"
    return CAUSES.get(review.cause, "it changed on request, and no test says that it is right")


def rows(review: Review) -> list[Row]:
    return [row for _, some in groups(review) for row in some]


def groups(review: Review) -> list[tuple[str, list[Row]]]:
    commands = [
        Row(formatting.STATUS_TONE[f.status], f.check, "", f.detail, counts=f.status != "pass")
        for f in review.commands
    ]
    doubts = [Row("warn", "untested", "", doubt, counts=True) for doubt in review.doubts]
    titled = (
        ("Definitions", list(map(_of_change, review.changes))),
        ("Tests", [*_of_tests(review.tests), *commands, *doubts]),
        ("Probes", [_of_probe(each, review) for each in review.probes]),
        ("Prose", [row for file in review.prose for row in _of_prose(file)]),
        ("Other files", list(map(_of_file, review.covered))),
        ("Not examined", list(map(_of_file, review.not_examined))),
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
        origin = f"  ({shown.call_origin})" * bool(shown.call_origin and change.name)
        below = [("input", shown.call + origin), *zip(("was", "now"), _told_apart(shown), strict=True)]
        detail = "" if shown.detail == detail else detail
    below += _as_meant(change.effects, shown)
    if change.outcome == "differs" and any(each.counts and each.asked == "" for each in change.effects):
        label = "differs, and nothing asks for it"
    grave = change.outcome in ("crashes", "differs", "untested")
    if grave:
        below += [
            ("also", e.detail)
            for e in change.effects
            if e.is_harm and not e.call and e.detail != change.detail
        ]
    if change.outcome == "untested" and change.inputs:
        detail = f"the same on {count(change.inputs, 'input')}, but {detail}"
    name = change.name or ("the module" if change.path.endswith(".py") else "the file")
    return Row(
        tone, name, label, detail, change.path, change.line, below, change.test, grave or tone == "bad"
    )


def _told_apart(effect: Effect) -> tuple[str, str]:
    """A line of a receipt has its spaces folded, so they are drawn where nothing else differs."""
    if effect.before.split() != effect.after.split():
        return effect.before, effect.after
    before, after = (
        re.sub(r"  +", lambda run: "␣" * len(run[0]), each) for each in (effect.before, effect.after)
    )
    return before, after


def _as_meant(effects: tuple[Effect, ...], shown: Effect | None) -> list[tuple[str, str]]:
    """Quotes the words that ask for a difference, and says which it is if another is shown."""
    is_all_meant = not any(effect.counts for effect in effects)
    lines = (
        each.asked if is_all_meant or each is shown else f"{each.asked}: {each.detail}"
        for each in effects
        if each.asked
    )
    return [("meant", line) for line in dict.fromkeys(lines)]


def _of_probe(probed: Probed, review: Review) -> Row:
    """What a probe of Python shows stands under its definition too, and counts there."""
    probe, origin = probed.probe, f"in {probed.probe.name}"
    effects = [e for change in review.changes for e in change.effects if e.call_origin == origin]
    below = [("aim", probe.about)] if probe.about and probed.tells else []
    if probe.command and probed.outcome == "nothing" and probed.before:
        below.append(("output", probed.before))
    if probed.asked:
        return Row("good", probe.name, "differs, as meant", probed.detail, below=[("meant", probed.asked)])
    if not probed.tells or (effects and not any(effect.counts for effect in effects)):
        label = "shows nothing" if probed.outcome in ("nothing", "mended") else ""
        return Row("plain", probe.name, label, probed.detail, below=below, aside=probed.outcome != "agrees")
    is_offered = any(change.test == probed.test for change in review.changes)
    tone: Tone = "bad" if probed.outcome == "crashes" else "warn"
    test = "" if is_offered or not effects else probed.test
    return Row(tone, probe.name, "", probed.detail, below=below, test=test, counts=bool(probe.command))


def _of_tests(notes: tuple[TestNote, ...]) -> Iterator[Row]:
    """Tests that fail in both trees decide nothing, and a few of them are enough to show why."""
    failing = [note for note in notes if note.outcome == "failing"]
    yield from (_of_test(note) for note in notes if note not in failing[_MOST_FAILING:])
    if len(failing) > _MOST_FAILING:
        more = count(len(failing) - _MOST_FAILING, "more test")
        yield Row("plain", more, "", "failing in both trees", aside=True)


def _of_test(note: TestNote) -> Row:
    label, tone = _TESTS[note.outcome]
    if note.outcome == "deleted" and not note.counts:
        tone = "plain"
    return Row(
        tone,
        note.name or "the file",
        label,
        note.detail,
        note.path,
        note.line,
        [(side, text) for side, text in (("was", note.before), ("now", note.after)) if text],
        counts=note.counts,
        aside=tone == "plain",
    )


def _of_file(file: File) -> Row:
    if not file.effects:
        return Row("plain", file.path, "", file.detail, aside=True)
    if all(effect.asked for effect in file.effects):
        return Row("good", file.path, "changed on purpose", file.detail, below=_as_meant(file.effects, None))
    tone: Tone = "bad" if file.effects[0].kind == "crash" else "warn"
    return Row(tone, file.path, "", file.detail, counts=True)


def _of_prose(file: File) -> Iterator[Row]:
    """Figures and parts are edited on purpose, and are only counted. A change of sense may be a slip."""
    worth = account.listed(file.effects)
    if not any(effect.counts for effect in worth):
        yield Row("plain", file.path, "", file.detail, aside=True)
    for effect in (effect for effect in worth if effect.counts or effect.kind == "sign"):
        one = account.item(effect)
        sides = list(zip(("was", "now"), one.sides or (), strict=False))
        line = min(effect.lines, default=0)
        yield Row(
            one.tone, one.label, "", one.detail, file.path, line, sides, "", effect.counts, not effect.counts
        )

"""Lays out the receipt of a review: a line for each definition, and more only where something is wrong."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from redraft.core.effects import Effect
from redraft.core.probes import Probed
from redraft.core.review import Change, File, Outcome, Review, TestNote, TestOutcome
from redraft.report import formatting
from redraft.report.blocks import (
    Block,
    Field,
    Footer,
    Group,
    Headline,
    Item,
    Items,
    Receipt,
    Snippet,
    grouped,
    items_in,
)
from redraft.report.effects import listed
from redraft.report.formatting import Tone
from redraft.report.layout import account
from redraft.report.layout.headlines import CAUSES
from redraft.text.plurals import plural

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


def review_receipt(review: Review, *, brief: bool = False) -> Receipt:
    blocks: list[Block] = [replace(headline(review), error=review.error), *grouped(_groups(review))]
    if review.files:
        blocks.append(Footer(_totals(review), review.remarks))
    return Receipt(blocks, "review", title="Review", brief=brief)


def headline(review: Review) -> Headline:
    """Words a review's verdict. Its reason is left out where the items below it give that reason."""
    if not review.files:
        return Headline(f"Same: {review.head} does not differ from {review.base}", "plain")
    if review.verdict == "same":
        gist = _how_far_the_same(review)
    elif review.verdict == "unproven":
        gist = _why_unproven(review)
    else:
        gist = _tally(review)
    is_explained = (
        (gist and review.verdict != "unproven")
        or any(item.stressed for item in items_in(_groups(review)))
        or any(note.outcome == "updated" for note in review.tests)
    )
    title = ": ".join(filter(None, (review.verdict.capitalize(), gist)))
    return Headline(title, formatting.VERDICT_TONE[review.verdict], "" if is_explained else review.reason)


def _tally(review: Review) -> str:
    """Counts what made a change better or worse, as in "1 new crash, 2 tests now fail"."""
    seen = Counter[str](change.outcome for change in review.changes)
    seen.update(note.outcome for note in review.tests)
    counts = []
    for outcome, (of_one, of_many) in _TALLIED[review.verdict].items():
        if number := seen[outcome]:
            counts.append(f"{number} {of_one if number == 1 else of_many}")
    return ", ".join(counts)


def _how_far_the_same(review: Review) -> str:
    """Says how much a verdict of `same` rests on."""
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


def _groups(review: Review) -> Iterator[Block]:
    """Yields a titled list for each kind of thing that the review looked at."""
    commands = [
        Item(formatting.STATUS_TONE[f.status], f.check, detail=f.detail, stressed=f.status != "pass")
        for f in review.commands
    ]
    doubts = [Item("warn", "untested", detail=doubt, stressed=True) for doubt in review.doubts]
    lists = {
        "Definitions": Items([_of_change(change) for change in review.changes]),
        "Tests": Items([*_of_tests(review.tests), *commands, *doubts]),
        "Probes": Items([_of_probe(probed, review) for probed in review.probes]),
        "Prose": Items([item for file in review.prose for item in _of_prose(file)], of_prose=True),
        "Other files": Items([_of_file(file) for file in review.covered]),
        "Not examined": Items([_of_file(file) for file in review.not_examined]),
    }
    for title, found in lists.items():
        if found.items:
            yield Group([found], title)


def _totals(review: Review) -> str:
    """Says in one line what was compared, how many tests passed, and what that took."""
    totals = [f"{plural(review.files, 'file')} changed in {review.head}, against {review.base}"]
    if review.tests_passed:
        totals.append(f"{plural(review.tests_passed, 'test')} passed")
    if review.usage.calls:
        totals += [f"tokens: {formatting.tokens(review.usage)}", f"cost: {formatting.cost(review.usage)}"]
    return " · ".join([*totals, formatting.duration(review.seconds)])


def _of_change(change: Change) -> Item:
    """Words what was seen of one changed definition, with the first input that shows a difference."""
    label, tone = _OUTCOMES[change.outcome]
    if change.outcome == "differs" and any(each.counts and each.asked == "" for each in change.effects):
        label = "differs, and nothing asks for it"
    shown = next((effect for effect in change.effects if effect.call), None)
    detail = "" if shown and shown.detail == change.detail else change.detail
    if change.outcome == "untested" and change.inputs:
        detail = f"the same on {plural(change.inputs, 'input')}, but {detail}"
    name = change.name or ("the module" if change.path.endswith(".py") else "the file")
    return Item(
        tone,
        name,
        label,
        detail,
        change.path,
        change.line,
        fields=list(_fields_of(change, shown)),
        test=_failing_test(name, change.test),
        stressed=tone in ("bad", "warn"),
    )


def _fields_of(change: Change, shown: Effect | None) -> Iterator[Field]:
    """Yields the `shown` effect's input and results, the words that asked for it, and any other harms."""
    if shown:
        origin = f"  ({shown.call_origin})" if shown.call_origin and change.name else ""
        before, after = _told_apart(shown)
        yield from (Field("input", shown.call + origin), Field("was", before), Field("now", after))
    yield from _as_meant(change.effects, shown)
    if change.outcome in ("crashes", "differs", "untested"):
        for effect in change.effects:
            if effect.is_harm and not effect.call and effect.detail != change.detail:
                yield Field("also", effect.detail)


def _failing_test(name: str, code: str) -> Snippet | None:
    return Snippet(f"A test of {name}. It fails on this change.", code) if code else None


def _told_apart(effect: Effect) -> tuple[str, str]:
    """Returns an effect's two results, with runs of spaces drawn where nothing else tells them apart."""
    if effect.before.split() != effect.after.split():
        return effect.before, effect.after
    before, after = (
        re.sub(r"  +", lambda run: "␣" * len(run[0]), each) for each in (effect.before, effect.after)
    )
    return before, after


def _as_meant(effects: tuple[Effect, ...], shown: Effect | None) -> list[Field]:
    """Quotes the words that ask for a difference, and says which it is if another is shown."""
    is_all_meant = not any(effect.counts for effect in effects)
    lines = (
        each.asked if is_all_meant or each is shown else f"{each.asked}: {each.detail}"
        for each in effects
        if each.asked
    )
    return [Field("meant", line) for line in dict.fromkeys(lines)]


def _of_probe(probed: Probed, review: Review) -> Item:
    """Words one probe. What a probe of Python shows stands under its definition too, and counts there."""
    probe = probed.probe
    if probed.asked:
        meant = [Field("meant", probed.asked)]
        return Item("good", probe.name, "differs, as meant", probed.detail, fields=meant)
    item = Item("plain", probe.name, detail=probed.detail, fields=list(_probe_fields(probed)))
    origin = f"in {probe.name}"
    effects = [
        effect for change in review.changes for effect in change.effects if effect.call_origin == origin
    ]
    is_excused = effects and not any(effect.counts for effect in effects)
    if not probed.tells or is_excused:
        label = "shows nothing" if probed.outcome in ("nothing", "mended") else ""
        return replace(item, label=label, listed_only=probed.outcome != "agrees")
    if effects and all(change.test != probed.test for change in review.changes):
        item = replace(item, test=_failing_test(probe.name, probed.test))
    return replace(item, tone="bad" if probed.outcome == "crashes" else "warn", stressed=bool(probe.command))


def _probe_fields(probed: Probed) -> Iterator[Field]:
    """Yields what a telling probe aimed at, and what a command that showed nothing printed."""
    if probed.probe.about and probed.tells:
        yield Field("aim", probed.probe.about)
    if probed.probe.command and probed.outcome == "nothing" and probed.before:
        yield Field("output", probed.before)


def _of_tests(notes: tuple[TestNote, ...]) -> Iterator[Item]:
    """Words the notes on tests. Those that fail in both trees decide nothing, so a few are enough."""
    left_out = [note for note in notes if note.outcome == "failing"][_MOST_FAILING:]
    yield from (_of_test(note) for note in notes if note not in left_out)
    if left_out:
        yield Item(
            "plain", plural(len(left_out), "more test"), detail="failing in both trees", listed_only=True
        )


def _of_test(note: TestNote) -> Item:
    """Words what happened to one test, with both expectations if it was edited."""
    label, tone = _TESTS[note.outcome]
    if note.outcome == "deleted" and not note.counts:
        tone = "plain"
    return Item(
        tone,
        note.name or "the file",
        label,
        note.detail,
        note.path,
        note.line,
        fields=[Field(side, text) for side, text in (("was", note.before), ("now", note.after)) if text],
        stressed=note.counts,
        listed_only=tone == "plain",
    )


def _of_file(file: File) -> Item:
    """Words what was seen of a changed file that is neither Python nor prose."""
    if not file.effects:
        return Item("plain", file.path, detail=file.detail, listed_only=True)
    if all(effect.asked for effect in file.effects):
        return Item(
            "good", file.path, "changed on purpose", file.detail, fields=_as_meant(file.effects, None)
        )
    tone: Tone = "bad" if file.effects[0].kind == "crash" else "warn"
    return Item(tone, file.path, detail=file.detail, stressed=True)


def _of_prose(file: File) -> Iterator[Item]:
    """Words a document's changes of sense, which may be slips. Its other edits are only counted."""
    effects = listed(file.effects)
    if not any(effect.counts for effect in effects):
        yield Item("plain", file.path, detail=file.detail, listed_only=True)
    for effect in effects:
        if effect.counts or effect.kind == "sign":
            item = account.item(effect)
            line = min(effect.lines, default=0)
            yield replace(item, name=item.label, label="", path=file.path, line=line, stressed=effect.counts)

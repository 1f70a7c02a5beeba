"""Taking some changes and not others. What is chosen is checked again, and is the result of a new run."""

from collections.abc import Collection
from dataclasses import replace

from redraft.api.checking import weighed
from redraft.api.follow_up import linked, refuse_without_result
from redraft.core import bundle
from redraft.core.errors import UsageError
from redraft.core.evidence import Decision
from redraft.core.record import Run, amend, progressed
from redraft.core.versions import Version, effects_of
from redraft.loop.actions.compare import with_the_rest_read
from redraft.loop.actions.meaning.flags import as_read_before
from redraft.loop.strategies.base import verdict
from redraft.report.effects import in_result
from redraft.report.offer import Offer
from redraft.runs.session import Session
from redraft.text.document import counting, passages

HELD_BACK = -1
"""In the place of a round's number, this stands for the revision that was held back."""


def offer_of(run: Run, number: int | None = None) -> Offer:
    """Returns the changes from the draft to the result, or to what a model wrote in round `number`."""
    refuse_without_result(run)
    draft, language, result = run.versions[0].text, run.task.language, run.versions[run.best or 0]
    if number is None:
        return Offer(draft, result.text, language, in_result(run))
    if number == HELD_BACK:
        return _held_back(run)
    versions = _written_in(run, number)
    text, spans = result.text, result.passages
    for version in versions:
        if version.passage is None or not spans:
            text = version.text
        else:
            # The other passages stay as the result has them.
            start, end = version.passages[version.passage]
            text, spans = passages.splice(text, spans, version.passage, version.text[start:end])
    effects = [effect for version in versions for effect in effects_of(version)]
    return Offer(draft, text, language, effects)


def _held_back(run: Run) -> Offer:
    """Returns the changes from the draft to the revision that was held back."""
    held = run.held_back
    if held is None:
        raise UsageError(f"Run {run.id} held no revision back. To take a round's changes, use --round.")
    versions = [run.versions[index] for index in held.versions]
    effects = [effect for version in versions for effect in effects_of(version)]
    return Offer(run.versions[0].text, held.text, run.task.language, effects)


def rounds_on_offer(run: Run) -> list[int]:
    """Returns the rounds in which a model wrote something other than the result or the draft."""
    known = (run.versions[run.best or 0].text, run.versions[0].text) if run.versions else ()
    numbers = dict.fromkeys(version.round for version in run.versions[1:])
    return [n for n in numbers if any(v.text.strip() and v.text not in known for v in _written_in(run, n))]


def refuse_unchecked(run: Run) -> None:
    """Raises UsageError if the run had Python checks, which cannot be run on a choice."""
    if run.task.check_functions:
        raise UsageError(
            f"A record cannot hold this run's Python checks, {list(run.task.check_functions)}, so they "
            "cannot be run on a choice. Edit the text, and use redraft.compare with the same checks=."
        )


def text_of(run: Run, offer: Offer, taken: Collection[int]) -> str:
    """Returns the draft with the changes of these numbers made."""
    text = offer.with_only(taken)
    if not bundle.holds_all(run.task, text):
        raise UsageError("Some of these changes move code between files. Take all of those, or none.")
    return text


async def choose(parent: Run, offer: Offer, taken: Collection[int]) -> Run:
    """Returns a new run whose result is the draft with the changes numbered `taken`, checked again.

    No model is called.
    """
    refuse_unchecked(parent)
    text, first = text_of(parent, offer, taken), parent.versions[0]
    draft = Version(text=first.text, origin=first.origin, words=first.words, cleared=first.cleared)
    choice = Version(text=text, origin="choice", round=1, parent=0, rival=0, words=counting.words(text))
    session = Session.of(parent.task, parent.settings._with(strategy="single", judge=False), {})
    pair = progressed(
        session.run, inputs=parent.progress.inputs or (), readings=parent.progress.readings
    )._with(versions=(draft, choice), best=0)
    run = await weighed(replace(session, run=pair))
    # What a judge made of the same sentences was paid for, and still holds.
    run = await as_read_before(run, parent.versions, session.checker)
    run = await with_the_rest_read(run, session.checker)
    decision = None if run.error else verdict(run)
    if not isinstance(decision, Decision):
        decision = run.versions[1].decision
    assert decision is not None
    run = amend(run, 1, decision=decision._with(kept=True))
    return linked(run._with(best=1, stop_reason="done", settings=parent.settings), parent)


def _written_in(run: Run, number: int) -> list[Version]:
    """Returns what the model wrote in a round, one version a passage, before anything was put back."""
    found = [version for version in run.versions[1:] if version.round == number]
    if not found:
        known = ", ".join(map(str, sorted({version.round for version in run.versions[1:]})))
        remedy = f"Its rounds are {known}." if known else "It has only a draft."
        raise UsageError(f"Run {run.id} has no revision in round {number}. {remedy}")
    written = [version for version in found if version.origin != "fix"] or found
    return list({version.passage: version for version in written}.values())

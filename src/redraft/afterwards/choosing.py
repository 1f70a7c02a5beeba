"""Taking some changes and not others. What is chosen is checked again, and is the result of a new run."""

from collections.abc import Collection
from dataclasses import replace

from redraft.afterwards.following import linked, refuse_without_result
from redraft.checking import weighed
from redraft.core import bundle
from redraft.core.effects import Effect
from redraft.core.errors import UsageError
from redraft.core.evidence import Decision
from redraft.core.record import Run, Version, amend, progressed
from redraft.document import counting, passages
from redraft.session import Session
from redraft.strategies.base import verdict
from redraft.views import account
from redraft.views.offer import Offer


def offer_of(run: Run, number: int | None = None) -> Offer:
    """The changes from the draft to the result, or to what a model wrote in that round, kept or not."""
    refuse_without_result(run)
    draft, language, result = run.versions[0].text, run.task.language, run.versions[run.best or 0]
    if number is None:
        return Offer(draft, result.text, language, account.in_result(run))
    versions = _written_in(run, number)
    text, spans = result.text, result.passages
    for version in versions:
        if version.passage is None or not spans:
            text = version.text
        else:
            # The other passages stay as the result has them.
            start, end = version.passages[version.passage]
            text, spans = passages.splice(text, spans, version.passage, version.text[start:end])
    effects = [effect for version in versions for effect in account.effects_of(version)]
    return Offer(draft, text, language, effects)


def rounds_on_offer(run: Run) -> list[int]:
    """Those whose text is neither the result nor the draft."""
    known = (run.versions[run.best or 0].text, run.versions[0].text) if run.versions else ()
    numbers = dict.fromkeys(version.round for version in run.versions[1:])
    return [n for n in numbers if any(v.text.strip() and v.text not in known for v in _written_in(run, n))]


def refuse_unchecked(run: Run) -> None:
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
    """`taken` are the numbers of the changes to make. No model is called."""
    refuse_unchecked(parent)
    text, first = text_of(parent, offer, taken), parent.versions[0]
    draft = Version(text=first.text, origin=first.origin, words=first.words)
    choice = Version(text=text, origin="choice", round=1, parent=0, rival=0, words=counting.words(text))
    session = Session.of(parent.task, parent.settings._with(strategy="single", judge=False), {})
    pair = progressed(
        session.run, inputs=parent.progress.inputs or (), readings=parent.progress.readings
    )._with(versions=(draft, choice), best=0)
    run = _with_readings(await weighed(replace(session, run=pair)), parent)
    decision = None if run.error else verdict(run)
    if not isinstance(decision, Decision):
        decision = run.versions[1].decision
    assert decision is not None
    run = amend(run, 1, decision=decision._with(kept=True))
    return linked(run._with(best=1, stop_reason="done", settings=parent.settings), parent)


def _written_in(run: Run, number: int) -> list[Version]:
    """One version a passage: the model's own, before anything was put back."""
    found = [version for version in run.versions[1:] if version.round == number]
    if not found:
        known = ", ".join(map(str, sorted({version.round for version in run.versions[1:]})))
        remedy = f"Its rounds are {known}." if known else "It has only a draft."
        raise UsageError(f"Run {run.id} has no revision in round {number}. {remedy}")
    written = [version for version in found if version.origin != "fix"] or found
    return list({version.passage: version for version in written}.values())


def _with_readings(run: Run, parent: Run) -> Run:
    """What a judge made of two sentences was paid for, and still holds."""
    contrast = run.versions[1].contrast
    if contrast is None:
        return run
    effects = (effect for version in parent.versions for effect in account.effects_of(version))
    read = {(e.before, e.after): e for e in effects if e.read in ("same", "differs")}

    def as_read(effect: Effect) -> Effect:
        known = read.get((effect.before, effect.after)) if effect.awaits_reading else None
        return known._with(where=effect.where, lines=effect.lines, undo=effect.undo) if known else effect

    return amend(run, 1, contrast=contrast._with(effects=tuple(map(as_read, contrast.effects))))

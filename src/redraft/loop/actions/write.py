"""Holds what `draft` and `revise` share: the form and length asked for, and a version made of the reply."""

import json
from abc import abstractmethod

from redraft.brief.request import intent_of
from redraft.core import history
from redraft.core.calls import Reply
from redraft.core.errors import ModelError
from redraft.core.protocols import Step
from redraft.core.record import Run
from redraft.core.task import Role
from redraft.core.versions import Version
from redraft.loop import regions, strategies
from redraft.loop.actions.ask import Ask, Question
from redraft.loop.regions import Region
from redraft.loop.replies import ParsedReply, Unreadable, read_code, read_prose
from redraft.text.document import counting
from redraft.text.document.formats import Format, format_of_draft

_FLAWS = {"length": "it was cut off at the output limit", "refusal": "it is a refusal"}
_WHAT_STAYS = "Change no link, code or placeholder unless the request calls for it."
_ONLY_THE_WORDS: dict[Format, str] = {
    "subtitles": "the spoken words. Keep every cue, with its number, its times and its own words.",
    "gettext": "the text of each msgstr. Keep the header, comments, msgids, placeholders and escapes.",
    "latex": "the words. Keep commands, maths, comments and escapes such as \\%.",
}


class Write(Ask):
    writes, structured, listed = True, False, True
    role: Role
    explains: str
    """This is what the writer's one sentence of explanation is about."""

    @abstractmethod
    def prompt(self, run: Run, step: Step, region: Region) -> str: ...

    def stamped(self, run: Run, step: Step, version: Version) -> Version:
        """Returns the new version, marked with where it came from."""
        return version

    def question(self, run: Run, step: Step) -> Question:
        """Builds the question whose reply becomes a new version."""
        region, code = regions.at(run, step.passage), history.is_code(run)
        base = None if step.version is None else run.versions[step.version]
        if base and region.is_part:
            # A passage that is mended goes into the text as it now stands, whatever stood around it then.
            base = history.incumbent(run)

        def accept(run: Run, reply: Reply) -> Run:
            version = _version(run, base, region, reply)._with(round=step.round, rival=run.best)
            return run._with(versions=(*run.versions, self.stamped(run, step, version)), best=run.best or 0)

        schema = run.task.reply_schema
        words = max(run.brief.max_words or 0, run.brief.min_words or 0)
        return Question(
            self.role,
            self.prompt(run, step, region),
            accept,
            expected_tokens=2 * max(region.tokens(run, base) if base else 0, words) + 200,
            code=code,
            # The first draft is free, since a forced word reads worse than a chosen one.
            avoid=run.brief.banned if step.round and strategies.of(run).steered else (),
            note="" if code or schema else self.explains,
            schema=json.loads(schema) if schema else None,
            users_schema=bool(schema),
        )

    def form(self, run: Run, region: Region, length: str, first: str = "") -> str:
        """Returns the closing instruction on what form the reply must take.

        `first` is what a writer of code is to say before the code, in place of an explanation after it.
        """
        what, task = region.asked_for(run), run.task
        if not history.is_code(run):
            keep = _left_alone(run) if task.draft else ""
            return " ".join(filter(None, (f"Reply with {what} alone.", keep, length)))
        if edits := region.form(run):
            closing = first or f"After your edits, add one sentence on {self.explains}."
            return f"{edits} {closing}".replace("\n ", "\n")
        if not task.function and intent_of(task).code.imports:
            # Models leave out the imports of a stub. Reminded when there are none, they make some up.
            what += ", imports included,"
        if first:
            return f"{first} Then give {what} in one ```{task.language} block."
        return f"Reply with {what} in one ```{task.language} block, then one sentence on {self.explains}."


def _left_alone(run: Run) -> str:
    """Returns the instruction on which markup of the user's draft must stay as it is."""
    if form := format_of_draft(run.task):
        return f"Unless the request calls for more, change only {_ONLY_THE_WORDS[form]}"
    if not run.progress.profile.small:
        return _WHAT_STAYS
    edits = intent_of(run.task).edits
    parts = ", ".join(name for part, name in (("link", "links"), ("code", "code")) if part not in edits)
    return f"Leave {parts} and Markdown marks as they are." if parts else "Leave Markdown marks as they are."


def target_words(run: Run, version: Version | None = None) -> float | None:
    """Returns a number of words to aim for inside the limits, since models told only a limit tend to miss it.

    A text that is a little too long needs only a little margin, which grows with each round that misses.
    """
    low, high, small = run.brief.min_words, run.brief.max_words, _runs_long(run)
    if not high:
        return low and low * 1.2
    margin = (high - low) / 2 if low else high * (0.4 if small else 0.15)
    if version and version.words > high and not small:
        misses = len({earlier.round for earlier in run.versions if earlier.words > high})
        margin = min(margin, misses * max((version.words - high) / 2, high / 50, 1))
    return high - margin


def length(run: Run, version: Version | None, region: Region) -> str:
    """Returns the instruction on how long to write, or nothing if there is no limit or the
    version meets it.
    """
    low, high, target = run.brief.min_words, run.brief.max_words, target_words(run, version)
    within = version is not None and (low or 0) <= version.words <= (high or version.words)
    if not target or within or (region.index is not None and version is None):
        return ""
    if version and version.text:
        # A limit on the whole is shared out among the passages.
        target *= len(region.text(version)) / len(version.text)
    words = max(round(target), 1)
    if _runs_long(run) and not low:
        # They cannot count, but they do heed "short".
        short = "very short" if words < 150 else "short"
        return f"Keep it {short}: at most {words} words in all."
    return f"Aim for about {words} words."


def _runs_long(run: Run) -> bool:
    """Tells whether the model is likely to write too much.

    A small model writes more than it is asked to, but cuts far more of a text that it is given.
    """
    return run.progress.profile.small and run.task.draft is None


def _version(run: Run, base: Version | None, region: Region, reply: Reply) -> Version:
    """Makes a version of a writer's reply, with the reply in the region's place if there is a
    base to revise.
    """
    written = (base and _as_edits(run, base, region, reply)) or _read_whole_text(
        run, reply, region.text(base) if base else ""
    )
    if not written.text and reply.finish == "length":
        raise ModelError(
            "The output limit ran out before the model wrote anything. "
            "Raise --max-tokens or lower --reasoning-effort.",
            "limit",
        )
    if base:
        text, spans = region.replaced(run, base, written.text)
    elif text := written.text:
        spans = regions.spans(run, text, own=False) if strategies.of(run).in_parts else ()
    else:
        raise Unreadable("It was empty.")
    return Version(
        text=text,
        explanation=written.explanation,
        passages=spans,
        passage=region.index,
        words=region.words(base, text) if base else counting.words(text),
        unusable=_FLAWS.get(reply.finish, None if written.text else "it is empty"),
    )


def _as_edits(run: Run, base: Version, region: Region, reply: Reply) -> ParsedReply | None:
    """Applies a reply as edits to the base's code, if they were asked for or sent unasked. Otherwise returns
    None.
    """
    if not (history.is_code(run) and run.task.draft) or run.task.function:
        return None
    from redraft.loop.actions.edits import edited
    from redraft.loop.replies.edits import has_blocks

    if reply.finish in _FLAWS:
        # Some of a set of edits are worse than none.
        return (
            ParsedReply(base.text) if run.task.drafts and (reply.text or reply.finish != "length") else None
        )
    unasked = has_blocks(reply.text) and not has_blocks(base.text)
    return edited(run, base, reply.text) if region.form(run) or unasked else None


def _read_whole_text(run: Run, reply: Reply, original: str) -> ParsedReply:
    """Reads the code or the prose out of a reply that writes all of it."""
    if history.is_code(run):
        return read_code(reply.text, language=run.task.language or "python")
    # A new text may be meant as a quotation, but an edit becomes one only on request.
    unquote = bool(run.task.draft) and not intent_of(run.task).speaks_of_quotes
    return read_prose(reply.text, original=original, unquote=unquote)

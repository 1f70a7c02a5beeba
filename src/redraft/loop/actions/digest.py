"""The `digest` step takes notes on a source that is too long for the window, and they then
stand in for it.
"""

from redraft.core import window
from redraft.core.calls import Reply
from redraft.core.errors import ModelError
from redraft.core.protocols import Step
from redraft.core.quoting import join, tagged
from redraft.core.record import Run, progressed, warn
from redraft.loop.actions import prompt
from redraft.loop.actions.ask import Ask, Question
from redraft.loop.actions.source import source_text
from redraft.loop.replies import Unreadable, read_prose
from redraft.text.document import passages


class DigestAction(Ask):
    doing, done = "Reading the source", "Notes on the source"
    stage, listed = "critique", True
    reads_source = structured = False

    def label(self, run: Run) -> str:
        return f"{self.doing}, part {len(run.progress.notes) + 1} of {len(_parts(run))}"

    def question(self, run: Run, step: Step) -> Question:
        """Asks for notes on the next part of the source, short enough for all the notes to fit."""
        parts, done = _parts(run), len(run.progress.notes)
        words = int(min(max(window.size(run) * window.SOURCE_SHARE / 2 / len(parts), 60), 600))
        text = join(
            tagged("source", parts[done]),
            prompt.request(run),
            f"That is part {done + 1} of {len(parts)} of a long source. Do not answer the request yet. "
            f"Write notes on this part for someone who will, in at most {words} words: its main "
            "points, with names, numbers and dates exactly as given. Add nothing.",
        )
        return Question("writer", text, _with_note, expected_tokens=3 * words)


def _parts(run: Run) -> list[str]:
    """Returns what is still too long, which is the source or the notes on it, in pieces that fit."""
    text = run.progress.digest or source_text(run)
    limit = window.characters(text, window.size(run) * window.PART_SHARE)
    return [text[start:end] for start, end in passages.pack(text, limit)]


def _with_note(run: Run, reply: Reply) -> Run:
    """Returns the run with the notes on one more part. After the last part, they are joined as the digest."""
    parts, note = _parts(run), read_prose(reply.text).text
    if not note:
        raise Unreadable("It was empty.")
    if reply.finish == "length":
        run = warn(run, "Notes on a part of the source were cut off at the output limit.")
    notes = (*run.progress.notes, note)
    if len(notes) < len(parts):
        return progressed(run, notes=notes)
    digest = "\n\n".join(notes)
    if len(digest) > 0.9 * sum(map(len, parts)):
        raise ModelError(
            "The model's notes are as long as the source itself. Use a model with a larger window.",
            "overflow",
        )
    run = warn(run, "The source is longer than the model's window: it was read in parts, and checked whole.")
    return progressed(run, notes=(), digest=digest)

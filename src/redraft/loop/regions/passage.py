"""Defines the region of a stretch of prose: a part of a long text, or all that lies outside what must not be
touched.
"""

from redraft.brief.request import Goal, intent_of
from redraft.core import window
from redraft.core.quoting import tagged
from redraft.core.record import Run
from redraft.core.versions import Span, Version
from redraft.loop.regions.whole import Region
from redraft.text.document import counting, front_matter, passages
from redraft.text.document.parse import parse

# However large the window, a model rewrites a long text more faithfully in pieces.
WHOLE_DRAFT_TOKENS, SMALL_WHOLE_DRAFT_TOKENS, PASSAGE_TOKENS = 5_000, 2_500, 900

_CANNOT_MOVE = (
    "The draft is too long for this model to edit whole, so nothing can move from one passage to another. "
    "To reorder it, use a model with a larger window."
)


class PassageRegion(Region):
    @staticmethod
    def find(run: Run, text: str, *, own: bool) -> tuple[Span, ...]:
        """Returns the passages to revise one at a time, or none if the text can be revised whole."""
        room, tokens = window.size(run) * window.DRAFT_SHARE, window.tokens(text)
        if not own:
            return () if tokens <= room else passages.split(text, window.characters(text, room * 0.75))
        intent = intent_of(run.task)
        edits, profile = intent.edits, run.progress.profile
        head = parse(text).front_matter if edits & {"front matter", "field"} else ""
        blocks = passages.code_blocks(text)
        # Small models drop the code blocks that they are shown.
        at_risk = profile.small and blocks and "code" not in edits
        most = SMALL_WHOLE_DRAFT_TOKENS if profile.small else WHOLE_DRAFT_TOKENS
        if tokens <= room and (Goal.REORDER in intent.goals or (tokens <= most and not at_risk)):
            return () if head else passages.body(text)
        spans = [*passages.split(text, window.characters(text, min(room * 0.75, PASSAGE_TOKENS)))]
        if head:
            spans.append((0, len(head)))
        if "code" in edits:
            spans += [(start, end) for start, end in blocks if window.tokens(text[start:end]) <= room]
        return tuple(sorted(spans))

    def warnings(self, run: Run) -> tuple[str, ...]:
        return (_CANNOT_MOVE,) if self.is_part and Goal.REORDER in intent_of(run.task).goals else ()

    def shown(self, run: Run, version: Version) -> str:
        """Returns the passage for a prompt, with its number if it is one of several."""
        if not self.is_part:
            return Region.shown(self, run, version)
        return (
            f"This is passage {(self.index or 0) + 1} of {self.count} of the draft. The request and the "
            "checks are about the whole draft: take from them only what concerns this passage.\n"
        ) + tagged("passage", self.text(version))

    def replaced(self, run: Run, base: Version, new: str) -> tuple[str, tuple[Span, ...]]:
        """Returns the whole text with a new passage in this one's place, and where the passages then lie."""
        head = len(parse(run.versions[0].text).front_matter)
        if head and self.index is not None and base.passages[self.index][0] > 0:
            # The draft's own front matter stays, so one in the reply would be a second.
            new = new[front_matter.end_of(new) :].lstrip("\r\n")
        return Region.replaced(self, run, base, new)

    def words(self, base: Version, text: str) -> int:
        """Counts the words of the text, which is `base` with this passage rewritten."""
        if self.index is None or not self.is_part:
            return counting.words(text)
        # Counting all of a long text after each passage would take quadratic time.
        start, end = base.passages[self.index]
        new = text[start : end + len(text) - len(base.text)]
        return base.words + counting.prose_words(new) - counting.prose_words(self.text(base))

    def asked_for(self, run: Run) -> str:
        return "the passage" if self.is_part else "the text"

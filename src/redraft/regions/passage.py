"""A stretch of prose: a part of a long text, or all that lies outside what must not be touched."""

from redraft.core import window
from redraft.core.quoting import tagged
from redraft.core.record import Run, Span, Version
from redraft.document import passages
from redraft.document.parse import parse
from redraft.regions.whole import Region
from redraft.request import intent_of

# However large the window, a model rewrites a long text more faithfully in pieces.
WHOLE_DRAFT_TOKENS, PASSAGE_TOKENS = 2_500, 900


class Passage(Region):
    @staticmethod
    def find(run: Run, text: str, *, own: bool) -> tuple[Span, ...]:
        room, tokens = window.size(run) * window.DRAFT_SHARE, window.tokens(text)
        if not own:
            return () if tokens <= room else passages.split(text, window.characters(text, room * 0.75))
        edits = intent_of(run.task).edits
        head = parse(text).front_matter if edits & {"front matter", "field"} else ""
        blocks = passages.code_blocks(text)
        # Small models drop the code blocks that they are shown.
        at_risk = run.progress.profile.small and blocks and "code" not in edits
        if tokens <= min(room, WHOLE_DRAFT_TOKENS) and not at_risk:
            return () if head else passages.body(text)
        spans = [*passages.split(text, window.characters(text, min(room * 0.75, PASSAGE_TOKENS)))]
        if head:
            spans.append((0, len(head)))
        if "code" in edits:
            spans += [(start, end) for start, end in blocks if window.tokens(text[start:end]) <= room]
        return tuple(sorted(spans))

    def shown(self, run: Run, version: Version) -> str:
        if not self.is_part:
            return Region.shown(self, run, version)
        return (
            f"This is passage {(self.index or 0) + 1} of {self.count} of the draft. The request and the "
            "checks are about the whole draft: take from them only what concerns this passage.\n"
        ) + tagged("passage", self.text(version))

    def asked_for(self, run: Run) -> str:
        return "the passage" if self.is_part else "the text"

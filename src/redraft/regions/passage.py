"""A stretch of prose: a part of a long text, or all that lies outside what must not be touched."""

from redraft.core import window
from redraft.core.quoting import tagged
from redraft.core.record import Run, Span, Version
from redraft.document import passages
from redraft.regions.whole import Region

# However large the window, a model rewrites a long text more faithfully in pieces.
WHOLE_DRAFT_TOKENS, PASSAGE_TOKENS = 2_500, 900


class Passage(Region):
    @staticmethod
    def find(run: Run, text: str, *, own: bool) -> tuple[Span, ...]:
        room, tokens = window.size(run) * window.DRAFT_SHARE, window.tokens(text)
        if not own:
            return () if tokens <= room else passages.split(text, window.characters(text, room * 0.75))
        # Small models drop the code blocks that they are shown.
        small = run.progress.profile.small
        at_risk = small and passages.has_code(text) and not passages.about_code(run.task.request)
        if tokens > min(room, WHOLE_DRAFT_TOKENS) or at_risk:
            return passages.split(text, window.characters(text, min(room * 0.75, PASSAGE_TOKENS)))
        return passages.body(text, run.task.request)

    def shown(self, run: Run, version: Version) -> str:
        if not self.is_part:
            return Region.shown(self, run, version)
        return (
            f"This is passage {(self.index or 0) + 1} of {self.count} of the draft. The request and the "
            "checks are about the whole draft: take from them only what concerns this passage.\n"
        ) + tagged("passage", self.text(version))

    def asked_for(self, run: Run) -> str:
        return "the passage" if self.is_part else "the text"

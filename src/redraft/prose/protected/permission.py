"""Tells which protected parts of the draft the request lets change or go."""

from functools import cached_property

from rapidfuzz import fuzz

from redraft.brief.request import Goal, changes, intent_of
from redraft.brief.request.requirements import Requirements
from redraft.core.task import Task
from redraft.prose.facts.typos import respelled
from redraft.text.document import counting
from redraft.text.document.formats import format_of_draft
from redraft.text.document.parse import Section, parse
from redraft.text.document.protected import PartKind, ProtectedPart, cells, protected_parts

_ASKED_AS: dict[PartKind, changes.Part] = {
    "front matter": "front matter",
    "code block": "code",
    "code": "code",
    "link": "link",
    "placeholder": "placeholder",
    "table": "table",
    "directive": "markup",
    "tag": "markup",
    "command": "markup",
    "maths": "markup",
    "escape": "markup",
    "comment": "markup",
}

_STILL_THE_CELL = 70


class Permission:
    def __init__(self, task: Task) -> None:
        self._task, self._intent = task, intent_of(task)
        self._draft = task.draft.text if task.draft else ""
        self.format = format_of_draft(task)
        self.translates = Goal.TRANSLATE in self._intent.goals

    def frees(self, part: ProtectedPart) -> bool:
        """Tells whether the request is about this part, which may then change or go."""
        kind = _ASKED_AS[part.kind]
        if kind == "front matter":
            return kind in self._intent.edits or (
                kind in self._intent.may_change and "field" not in self._intent.edits
            )
        only = self._singled_out.get(part.kind)
        return kind in self._intent.edits and (not only or part.key in only)

    def bans(self, part: ProtectedPart) -> bool:
        """Tells whether the request says to leave such parts alone."""
        return _ASKED_AS[part.kind] in self._intent.banned

    def bans_loss_of(self, section: Section) -> bool:
        return "section" in self._intent.banned or self._intent.named.spares(section.title)

    def frees_field(self, name: str, old: str, new: str) -> bool:
        """Tells whether a field of the front matter may change: the request names it, or it was proofread."""
        return self._intent.named.field(name) or self._is_respelling(old, new)

    def lets_go(self, part: ProtectedPart, *, with_sentence: bool, with_section: bool) -> bool:
        """Tells whether a part may be dropped, given whether its sentence or its section went too."""
        kind, named = _ASKED_AS[part.kind], self._intent.named
        if kind in self._intent.spared:
            return False
        if kind not in self._intent.edits and kind in self._intent.may_change:
            return True
        sentences_may_go = self._shortens or self._intent.rewording.drops == "anything"
        with_sentence = with_sentence or part.key == "\\item"
        # One of a pair of tags cannot go alone.
        goes_along = with_section or (with_sentence and sentences_may_go and part.kind != "tag")
        return goes_along or (part.inline and named.removes(part.key))

    def lets_become(self, old: ProtectedPart, new: ProtectedPart) -> bool:
        """Tells whether the request, proofreading or a source accounts for one part becoming the other."""
        if old.kind == "table":
            return self._lets_table_become(cells(old.key), cells(new.key))
        if self._intent.named.gives(old.key, new.key):
            return True
        if old.kind == "link" and self._is_respelling(old.key, new.key):
            return True
        if (
            "markup" in self._intent.edits
            and old.key.strip("`~").split()[1:] == new.key.strip("`~").split()[1:] != []
        ):
            return old.kind == "code block"
        was, now = (part.key.strip("`") for part in (old, new))
        sources = [source.text for source in self._task.sources]
        return any(now in text for text in sources) and not any(was in text for text in sources)

    def lets_section_go(self, section: Section) -> bool:
        """Tells whether the request asks for a cut that may take this whole section."""
        intent = self._intent
        if "section" in intent.spared or intent.named.spares(section.title):
            return False
        if self._shortens or intent.named.removes(section.title):
            return True
        if "section" not in intent.edits:
            return False
        sections = parse(self._draft).sections
        # A title with nothing under it is not the first section.
        titles = [each.title for each in sections if each.level > 1 or len({s.level for s in sections}) == 1]
        only = intent.named.single_out("section", titles)
        return not only or section.title in {titles[index] for index in only}

    def _lets_table_become(self, old: list[list[str]], new: list[list[str]]) -> bool:
        """Tells whether a table only gained rows, or changed only in cells that may change."""
        if set(map(tuple, old)) <= set(map(tuple, new)):
            return True
        if list(map(len, old)) != list(map(len, new)):
            return False
        pairs = (pair for rows in zip(old, new, strict=True) for pair in zip(*rows, strict=True))
        return self.translates or all(was == now or self._lets_cell_become(was, now) for was, now in pairs)

    def _lets_cell_become(self, old: str, new: str) -> bool:
        """Tells whether a table's cell may change in this way.

        Where facts may move, grounding says whether they moved the right way.
        """
        intent = self._intent
        if intent.named.gives(old, new) or self._is_respelling(old, new):
            return True
        if (
            Goal.PROOFREAD in intent.goals
            and len(old.split()) > 2
            and fuzz.ratio(old, new) >= _STILL_THE_CELL
        ):
            return True
        if any(map(str.isdecimal, old)):
            return bool(self._task.sources or intent.may_change & {"number", "date"})
        return "name" in intent.may_change

    def _is_respelling(self, old: str, new: str) -> bool:
        """Tells whether proofreading was asked for, and the new text only corrects typos in the old."""
        return Goal.PROOFREAD in self._intent.goals and respelled(old, new) == new

    @cached_property
    def _shortens(self) -> bool:
        """Tells whether the request asks for a shorter text or another form, or sets a limit below the
        draft's length.
        """
        if not self._intent.goals.isdisjoint({Goal.SHORTEN, Goal.RECAST}):
            return True
        room = Requirements(self._task).room
        return room is not None and room < counting.words(self._draft)

    @cached_property
    def _singled_out(self) -> dict[PartKind, set[str]]:
        """Returns the parts that the request points at, of each kind where it points at any."""
        parts, found = protected_parts(self._draft, self.format), {}
        for kind in {part.kind for part in parts} - {"code"}:
            own = [part for part in parts if part.kind == kind]
            chosen = self._intent.named.single_out(_ASKED_AS[kind], [part.label for part in own])
            found[kind] = {own[index].key for index in chosen}
        return found

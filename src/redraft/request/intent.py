"""All that is read from a request. Each part is read when it is first wanted, and then kept."""

import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from redraft.core.task import Task
from redraft.document import front_matter
from redraft.document.words import plain_words
from redraft.request.changes import Part, read_edits, read_may_change
from redraft.request.checklist import read_checklist
from redraft.request.goals import Form, Goal, read_forms, read_goals
from redraft.request.pasted import own_words
from redraft.request.rewording import Rewording, read_rewording
from redraft.request.rules import read_rules, read_shaped
from redraft.request.statements import Statement, split_statements
from redraft.rules.base import Rule

if TYPE_CHECKING:
    from redraft.request.code.intent import CodeIntent

_LENGTH = r"(?i)\b\d[\d,]{0,8}\+?[\s-](?:word|character|sentence|paragraph|line|bullet)s?\b"


class Intent:
    def __init__(
        self,
        request: str,
        *,
        editing: bool,
        infer: bool,
        prose: bool = True,
        guide: str | None = None,
        fields: tuple[str, ...] = (),
    ) -> None:
        """`fields` are the names in the draft's front matter, by which a request may refer to it."""
        self._request, self._editing, self._infer = request, editing, infer
        self._prose, self._guide, self._fields = prose, guide, fields

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """What is plainly ordered and a program can check. A doubtful reading is not among them."""
        return read_rules(self._statements)

    @cached_property
    def checklist(self) -> tuple[str, ...]:
        """The other orders, doubtful ones included, as questions for the critic."""
        return read_checklist(self._statements, self.rules if self._infer else (), self._guide)

    @cached_property
    def shaped(self) -> frozenset[str]:
        """The units of length on which it has wishes of its own, even if no rule could be read."""
        return read_shaped(self._statements)

    @cached_property
    def goals(self) -> frozenset[Goal]:
        return read_goals(self._request, self._own_words)

    @cached_property
    def forms(self) -> frozenset[Form]:
        return read_forms(self._own_words)

    @cached_property
    def edits(self) -> frozenset[Part]:
        """The parts of the draft that it asks for work on: the reviser sees them, and its changes stand."""
        return read_edits(self._request, self._fields)

    @cached_property
    def may_change(self) -> frozenset[Part]:
        """The `edits`, and what the goals may take with them: a summary need not keep the links."""
        return read_may_change(self.edits, self.goals)

    @cached_property
    def rewording(self) -> Rewording:
        return read_rewording(self._own_words, self.goals)

    @cached_property
    def facts(self) -> str:
        """The request as a text that can support a fact. A length is no fact about the subject."""
        return re.sub(_LENGTH, " ", self._request)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Its words in lower case, without those of pasted material."""
        return tuple(plain_words(self._own_words))

    @cached_property
    def _own_words(self) -> str:
        return own_words(self._request)[0].lower().strip()

    @cached_property
    def _statements(self) -> list[Statement]:
        return split_statements(self._request) if self._request and self._prose else []

    @cached_property
    def code(self) -> "CodeIntent":
        # Imported late, so that checking prose does not wait for the readers of code.
        from redraft.request.code.intent import CodeIntent

        return CodeIntent(self._request, editing=self._editing, infer=self._infer)


_read = lru_cache(maxsize=256)(Intent)


def intent_of(task: Task) -> Intent:
    prose = task.recipe.kind == "prose"
    return _read(
        task.request,
        editing=task.draft is not None,
        infer=task.infer,
        prose=prose,
        guide=task.guide.text if task.guide else None,
        fields=front_matter.field_names(task.draft.text) if task.draft and prose else (),
    )

"""All that is read from a request. Each part is read when it is first wanted, and then kept."""

import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from redraft.brief.request.changes import Part, read_banned, read_edits, read_may_change, read_spared
from redraft.brief.request.checklist import Instruction, read_instructions
from redraft.brief.request.goals import Form, Goal, read_forms, read_goals
from redraft.brief.request.named import Named
from redraft.brief.request.pasted import own_words
from redraft.brief.request.rewording import Rewording, read_rewording
from redraft.brief.request.rule_readers import read_rules, read_shaped, trusted
from redraft.brief.request.statements import Statement, split_statements
from redraft.brief.rules.base import Rule
from redraft.brief.rules.conflicts import merged
from redraft.core.task import Task
from redraft.text.document import counting, front_matter
from redraft.text.document.words import plain_words

if TYPE_CHECKING:
    from redraft.brief.request.code.intent import CodeIntent

_LENGTH = r"(?i)\b\d[\d,]{0,8}\+?[\s-](?:word|character|sentence|paragraph|line|bullet)s?\b"


class Intent:
    """This holds all that a request asks for or permits. Each part is read when it is first wanted."""

    def __init__(
        self,
        request: str,
        *,
        editing: bool,
        infer: bool,
        prose: bool = True,
        draft: str = "",
        grounded: bool = False,
        fields: tuple[str, ...] = (),
        earlier: tuple[str, ...] = (),
    ) -> None:
        """`fields` are the names in the draft's front matter, by which a request may refer to it.

        `draft` is what a relative length is measured against; `grounded`, that facts can be checked.
        """
        self._request, self._editing, self._infer = request, editing, infer
        self._prose, self._fields, self._draft, self._grounded = prose, fields, draft, grounded
        self._earlier = earlier

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """Lists what is plainly ordered and a program can check. A doubtful reading is not among them."""
        return tuple(merged(self._trusted))

    @cached_property
    def only_the_source(self) -> str | None:
        """Returns the words that make grounding a requirement, if any do."""
        return self._keeps_to_source if self._grounded and self._infer else None

    @cached_property
    def instructions(self) -> tuple[Instruction, ...]:
        """Lists the orders that no rule covers, doubtful ones included."""
        covered = [*(rule.origin for rule in self._trusted if self._infer), self.only_the_source]
        read = [*(rule.origin for rule in self._ordered), self._keeps_to_source]
        doubted = [words for words in read if words and words not in covered]
        return read_instructions(self._statements, list(filter(None, covered)), doubted)

    @cached_property
    def brief(self) -> str:
        """Returns the request without pasted material."""
        return "\n".join(statement.typed for statement in self._statements)

    @property
    def quotable(self) -> str:
        """Returns the request whole, in which a model's quotation of it must be found."""
        return self._request

    @cached_property
    def shaped(self) -> frozenset[str]:
        """Holds the units of length on which it has wishes of its own, even if no rule could be read."""
        return read_shaped(self._statements)

    @cached_property
    def goals(self) -> frozenset[Goal]:
        return read_goals(self._request, self._own_words)

    @cached_property
    def forms(self) -> frozenset[Form]:
        return read_forms(self._own_words)

    @cached_property
    def edits(self) -> frozenset[Part]:
        """Holds the parts of the draft that it asks for work on: the reviser sees them, and its changes
        stand.
        """
        return read_edits(self._request, self._fields)

    @cached_property
    def may_change(self) -> frozenset[Part]:
        """Holds the `edits`, and what the goals may take with them: a summary need not keep the links."""
        return read_may_change(self.edits, self.goals)

    @cached_property
    def spared(self) -> frozenset[Part]:
        """Holds the kinds of part that it says to keep, whatever the goals."""
        return read_spared(self._request)

    @cached_property
    def banned(self) -> frozenset[Part]:
        """Holds the kinds of part that it plainly says to leave alone, which no reader may overrule."""
        return read_banned(self._request)

    @cached_property
    def named(self) -> Named:
        return Named(self._request, sets_fields="field" in self.edits)

    @cached_property
    def rewording(self) -> Rewording:
        return read_rewording(self._own_words, self.goals, self.edits)

    @cached_property
    def facts(self) -> str:
        """Returns the request as a text that can support a fact. A length is no fact about the subject."""
        return re.sub(_LENGTH, " ", self._request)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Lists its words in lower case, without those of pasted material."""
        return tuple(plain_words(self._own_words))

    @cached_property
    def speaks_of_quotes(self) -> bool:
        return bool(re.search(r"\bquot|inverted commas|speech marks", self._own_words))

    @cached_property
    def _own_words(self) -> str:
        return own_words(self._request)[0].lower().strip() if self._request else ""

    @cached_property
    def _ordered(self) -> list[Rule]:
        return read_rules(self._statements, counting.words(self._draft) if self._statements else 0)

    @cached_property
    def _keeps_to_source(self) -> str | None:
        """Returns the first words of the request that allow no facts but the source's, if there are any."""
        from redraft.brief.request.rule_readers.formats import read_only_the_source

        return next(filter(None, map(read_only_the_source, self._statements)), None)

    @cached_property
    def _trusted(self) -> list[Rule]:
        return trusted(self._ordered)

    @cached_property
    def _statements(self) -> list[Statement]:
        return split_statements(self._request) if self._request and self._prose else []

    @cached_property
    def code(self) -> "CodeIntent":
        # Imported late, so that checking prose does not wait for the readers of code.
        from redraft.brief.request.code.intent import CodeIntent

        return CodeIntent(self._request, editing=self._editing, infer=self._infer, earlier=self._earlier)


_read = lru_cache(maxsize=256)(Intent)


def intent_of(task: Task) -> Intent:
    """Returns what a task's request asks for. The same request is read only once."""
    prose = task.recipe.kind == "prose"
    return _read(
        task.request,
        editing=task.draft is not None,
        infer=task.infer,
        prose=prose,
        draft=task.draft.text if task.draft and prose and not task.as_is else "",
        grounded=bool(task.sources) and "grounding" in task.recipe.measure,
        earlier=tuple(old.request for old in task.earlier if old.infer and not prose),
        fields=front_matter.field_names(task.draft.text) if task.draft and prose else (),
    )

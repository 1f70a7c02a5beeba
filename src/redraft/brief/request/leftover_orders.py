"""The orders that no reader of rules or wishes took, found by their grammar and not by their subject.

Listing a fact as an order costs a line on the receipt. Missing an order would let a text pass in silence.
"""

import re
from collections.abc import Iterator, Sequence

from redraft.brief.request.foreign import is_foreign
from redraft.brief.request.statements import Statement
from redraft.brief.request.verbs import POLITE, TASK
from redraft.core.versions import Span

_OBLIGES = (
    r"\b(?:should|must|shall|ought|(?:may|can|could) ?not|can['’]t|(?:may|can) only|(?:ha(?:ve|s)|needs?) to"
    r"|(?:is|are|['’]re) (?:not )?to|allowed|permitted|forbidden|prohibited|banned|required|mandatory"
    r"|(?:expected|supposed) to|i (?:want|expect|need|prefer)|i(?:['’]d| would) (?:like|prefer|rather)"
    r"|please)(?:n['’]t)?\b"
)
# An imperative has no subject: its first word is followed at once by its object.
_IMPERATIVE = (
    rf"{POLITE}(?:{TASK}|(?:always|never|try|do not|don['’]t)\b"
    r"|(?!(?:in|on|at|by|for|of|with|from|to|after|before|since|during|as|if|when|while|because|all|both"
    r"|is|are|was|were|here|there|today|yesterday|last|next)\b)[a-z]+(?<!ed)(?<!ing)(?<!ly)(?<![^s]s) "
    r"(?:the|an?|your|it|them|every|each|all|any|some|at (?:least|most)|exactly)\b)"
)
# "A username must be short" is a rule of the subject, since the text itself is never just "a" something.
_ABOUT_THE_SUBJECT = (
    r"an? (?:[\w-]+ ){1,2}(?:must|should|cannot|can['’]t|has to|needs to) (?!be (?:included|used))"
)
_NEW_CLAUSE = r"; |,? (?:and|but) (?=(?:you|it|they|there|the|your|all|no)\b)"


def leftover_orders(statements: Sequence[Statement]) -> Iterator[tuple[Statement, Span]]:
    """Yields each clause that obliges or orders, but for the one that sets the task."""
    has_task = False
    for statement in statements:
        if is_foreign(statement.typed):
            continue
        for start, end in _clauses(statement.text):
            clause = statement.text[start:end]
            if not has_task and re.search(rf"(?:^|, |\b(?:to|please|you) ){POLITE}{TASK}", clause):
                has_task = True
            elif clause.endswith((":", "?")) or re.match(_ABOUT_THE_SUBJECT, clause):
                continue
            elif re.search(_OBLIGES, clause) or (statement.previous and re.match(_IMPERATIVE, clause)):
                yield statement, (start, end)


def _clauses(text: str) -> Iterator[Span]:
    """Yields the span of each clause of a statement that has a subject of its own."""
    start = 0
    for joint in re.finditer(_NEW_CLAUSE, text):
        yield start, joint.start()
        start = joint.end()
    yield start, len(text.rstrip())

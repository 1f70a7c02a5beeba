"""The instructions that no rule covers, in the request's words and as yes/no questions for the critic."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from redraft.brief.request.foreign import is_foreign
from redraft.brief.request.leftover_orders import leftover_orders
from redraft.brief.request.rule_readers.lengths import UNIT
from redraft.brief.request.rule_readers.numbers import NUMBER
from redraft.brief.request.statements import Statement
from redraft.brief.request.wishes import FOLLOWS, LONGEST, is_countable_abroad, places, wishes_in
from redraft.brief.rules.base import excerpt
from redraft.core.versions import Span
from redraft.text.document.counting import split_sentences

MOST_QUESTIONS, _MOST_INSTRUCTIONS = 6, 30
# Readers who call for a level. "For staff" only says whom the text is to.
_LEVEL = r"aimed|targeting|audience|beginner|novice|expert|specialist|child|kid|teen|old|grader|lay|non-"


class Instruction(NamedTuple):
    words: str
    """These are as typed, or empty where the question is worth asking but the request gives no order."""
    question: str = ""
    """This is empty where the instruction is the task itself, which the critic weighs anyway."""
    countable: bool = False
    """It holds a number or a format, of which a model might make a rule."""


def read_instructions(
    statements: list[Statement], covered: Sequence[str], doubted: Sequence[str]
) -> tuple[Instruction, ...]:
    """Lists what the statements ask for that no rule checks, the best worded first.

    `covered` are the words that checks came from; `doubted` ones gave a rule that is not required.
    """
    found: list[tuple[int, Instruction]] = []
    orders = list(leftover_orders(statements))
    for statement in statements:
        taken = [span for words in set(covered) for span in places(statement, words)]
        left_over = ((span, FOLLOWS) for its, span in orders if its is statement)
        for rank, reader in enumerate([*wishes_in(statement, doubted), left_over]):
            for (start, end), question in reader:
                for span in _untaken(statement, start, end, taken):
                    taken.append(span)
                    found.append((rank, _instruction(statement, span, question, whole=span == (start, end))))
        if len(found) > _MOST_INSTRUCTIONS:
            break
    return tuple(dict.fromkeys(instruction for _, instruction in sorted(found, key=lambda each: each[0])))


def read_checklist(instructions: Sequence[Instruction], guide: str | None) -> tuple[str, ...]:
    """Picks the few yes/no questions for the critic, from the instructions and the style guide."""
    from_guide = list(_guide_questions(guide))[:3] if guide else []
    questions = dict.fromkeys(each.question for each in instructions if each.question)
    return (*list(questions)[: MOST_QUESTIONS - len(from_guide)], *from_guide)


def follow(words: str, *, countable: bool = False) -> Instruction:
    """Makes an instruction of some words, with the question of whether the text follows them."""
    return Instruction(words, FOLLOWS.format(excerpt(words, LONGEST)), countable)


def _untaken(statement: Statement, start: int, end: int, taken: list[Span]) -> list[Span]:
    """Returns the span if it is free, or what a list goes on to, like "jargon" in "no emoji or jargon"."""
    overlapping = [span for span in taken if span[0] < end and start < span[1]]
    if not overlapping:
        return [(start, end)]
    rest = re.compile(r"(?:,? (?:and|or|nor) |, )(?!please|pls)(.*\w)").match(
        statement.text, max(span[1] for span in overlapping), end
    )
    return [rest.span(1)] if rest else []


def _instruction(statement: Statement, span: Span, question: str, *, whole: bool) -> Instruction:
    """Makes an instruction of a span of a statement. Unless it is `whole`, the question only quotes it."""
    words, text = statement.words_at(*span).rstrip(".!)"), statement.text[slice(*span)]
    if words.count("(") > words.count(")"):
        words += ")"
    if is_foreign(statement.typed):
        return follow(words, countable=is_countable_abroad(text))
    countable = bool(re.search(rf"\b{NUMBER}\W?(?:\w+ )?(?:{UNIT})|\b(?:json|table|numbered)\b", text))
    if question == FOLLOWS or (question and not whole):
        return follow(words, countable=countable)
    is_recipient = question.startswith("Does it suit") and not re.search(_LEVEL, text)
    return Instruction("" if is_recipient else words, question, countable)


def _guide_questions(guide: str) -> Iterator[str]:
    """Yields the critic's questions on a style guide.

    Every role sees the whole guide, so only a very short one is asked about rule by rule.
    """
    rules = split_sentences(guide[:2000].replace("\xa0", " "))
    if len(rules) > 3 or len(guide) > 2000:
        yield "Does it follow every rule of the style guide?"
    else:
        yield from (
            f'Does it follow the style guide\'s rule "{excerpt(rule, 160).rstrip(".")}"?' for rule in rules
        )

"""Words the grounding finding, with details that are short enough for a prompt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from redraft.core.evidence import Finding

if TYPE_CHECKING:
    from redraft.prose.facts.entities import Entity

_MOST_LISTED = 12


def excerpt(text: str, length: int) -> str:
    """Returns the text on one line and in quotation marks, cut at a word if it is over the length."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= length else f'"{text[:length].rsplit(" ", 1)[0]} ..."'


def listed(items: list[str]) -> str:
    """Joins items with commas, and only counts those past the first dozen."""
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def against_draft(entities: list[Entity]) -> Finding:
    """Returns the finding for entities that an edit has and the user's draft lacks."""
    return finding(entities, [], "the draft", "restore what the draft says, and add no facts")._with(
        kind="edit"
    )


def finding(entities: list[Entity], altered: list[Entity], reference: str, remedy: str) -> Finding:
    """Returns the grounding finding, which fails if there are unsupported entities.

    `altered` are the draft's entities that those replaced, and `reference` names what the text is held to.
    """
    count = len(entities) + len(altered)
    detail = f"no number, date, name or quotation that {reference} lacks"
    if entities:
        swapped = f" (in place of {all_described(altered)} of the draft)" if altered else ""
        detail = f"not in {reference}: {all_described(entities)}{swapped}; {remedy}"
    return Finding(
        check="grounding",
        tier="measured",
        status="fail" if entities else "pass",
        shortfall=count / (count + 3),
        detail=detail,
        order=f"; {remedy}" if entities else "",
        value=count,
        noise=0,
        quotes=tuple(entity.written for entity in entities),
    )


def described(entity: Entity) -> str:
    """Returns the words for an entity in a message, such as `the date "3 May"`."""
    return f"the {entity.kind} {excerpt(entity.written, 80)}"


def all_described(entities: list[Entity]) -> str:
    return listed([described(entity) for entity in entities])

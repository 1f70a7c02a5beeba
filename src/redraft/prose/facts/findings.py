"""The finding, with details short enough for a prompt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from redraft.core.evidence import Finding

if TYPE_CHECKING:
    from redraft.prose.facts.entities import Entity

_MOST_LISTED = 12


def excerpt(text: str, length: int) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= length else f'"{text[:length].rsplit(" ", 1)[0]} ..."'


def listed(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def against_draft(claims: list[Entity]) -> Finding:
    return finding(claims, [], "the draft", "restore what the draft says, and add no facts")._with(
        kind="edit"
    )


def finding(claims: list[Entity], altered: list[Entity], reference: str, remedy: str) -> Finding:
    count = len(claims) + len(altered)
    detail = f"no number, date, name or quotation that {reference} lacks"
    if claims:
        swapped = f" (in place of {named(altered)} of the draft)" if altered else ""
        detail = f"not in {reference}: {named(claims)}{swapped}; {remedy}"
    return Finding(
        check="grounding",
        tier="measured",
        status="fail" if claims else "pass",
        shortfall=count / (count + 3),
        detail=detail,
        order=f"; {remedy}" if claims else "",
        value=count,
        noise=0,
        quotes=tuple(claim.written for claim in claims),
    )


def named(claims: list[Entity]) -> str:
    return listed([f"the {claim.kind} {excerpt(claim.written, 80)}" for claim in claims])

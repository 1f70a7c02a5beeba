"""Lays out one change of an offer, for a user to take or leave."""

from dataclasses import replace

from redraft.report.blocks import Block, DiffExcerpt, Group, Items, Receipt
from redraft.report.layout import account
from redraft.report.offer import Offer, OfferedChange


def change_receipt(offer: Offer, change: OfferedChange, *, numbered: bool = False) -> Receipt:
    """Lays out a change with what the checks say of it and, if `numbered`, its place among the others."""
    excerpt = DiffExcerpt(change.rows, offer.language, offer.before, offer.after, *offer.texts(change))
    blocks: list[Block] = [excerpt]
    items = [account.item(effect) for effect in change.effects]
    if not offer.language:
        # In prose the change itself shows the two sentences.
        items = [replace(item, fields=()) for item in items]
    if items:
        blocks.append(Items(items))
    if numbered:
        blocks = [Group(blocks, f"Change {change.number} of {len(offer.changes)}")]
    return Receipt(blocks)

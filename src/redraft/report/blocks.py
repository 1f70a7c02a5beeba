"""The kinds of block that a receipt is made of.

Every string in a block is plain text, and may have come from a user or a model. The renderers escape it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from redraft.core.evidence import Score, Tier
from redraft.report.check_table import CheckTable
from redraft.report.formatting import DECIDED_BY, SIGN, Statistic, Tone

if TYPE_CHECKING:
    from redraft.report.diff import DiffRow

_MOST_CALM_ITEMS = 5


@dataclass(frozen=True)
class Receipt:
    """A receipt is the root of a tree of blocks."""

    blocks: Sequence["Block"]
    command: str = ""
    """This names the kind of receipt, as in "review". A run's receipt has only its label."""
    label: str = ""
    title: str = ""
    """A page gives this to its window."""
    brief: bool = False
    """A brief receipt is for a glance at a terminal, where long lists and texts are cut short."""

    def items(self) -> list["Item"]:
        """Lists every item in the tree, in the order of reading."""
        return list(items_in(self.blocks))


@dataclass(frozen=True)
class Group:
    """These blocks belong together, with or without a title."""

    blocks: Sequence["Block"]
    title: str = ""
    aside: str = ""
    layout: Literal["stacked", "columns", "folded", "unfolded"] = "stacked"
    """Where the format can do so, the blocks stand side by side, or behind a title that opens and closes."""


@dataclass(frozen=True)
class Headline:
    """A headline gives a verdict, with its reason and whatever must be read beside it."""

    title: str
    tone: Tone
    reason: str = ""
    tier: Tier | None = None
    caveats: tuple[str, ...] = ()
    error: str | None = None
    warnings: tuple[str, ...] = ()

    @property
    def basis(self) -> str:
        return DECIDED_BY[self.tier] if self.tier else ""

    @property
    def sign(self) -> str:
        return SIGN[self.tone]


@dataclass(frozen=True)
class Title:
    """A title opens a receipt that has no verdict."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["plain", "muted", "verbatim", "command"] = "plain"


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]
    muted: bool = False
    most: int | None = None
    """A brief receipt shows no more than this many."""


class StatusLine(NamedTuple):
    """One thing passed, failed or stayed in doubt."""

    tone: Tone
    name: str
    detail: str = ""


@dataclass(frozen=True)
class StatusLines:
    lines: Sequence[StatusLine]
    prominent: bool = False


class Field(NamedTuple):
    """A labelled value stands below an item, as its input and its two results do."""

    label: str
    text: str
    multiline: bool = False


class Snippet(NamedTuple):
    """This Python is meant to be pasted, so it is never wrapped or cut."""

    caption: str
    code: str


@dataclass(frozen=True)
class Item:
    """An item tells what was seen of one definition, test, file, probe or sentence."""

    tone: Tone
    name: str = ""
    label: str = ""
    detail: str = ""
    path: str = ""
    line: int = 0
    where: str = ""
    """This gives the place in words, for an item that has no path."""
    fields: Sequence[Field] = ()
    test: Snippet | None = None
    stressed: bool = False
    listed_only: bool = False
    """Nothing is claimed of it, for or against."""
    is_opinion: bool = False

    @property
    def sign(self) -> str:
        return "·" if self.listed_only else SIGN[self.tone]

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or self.where

    @property
    def statement(self) -> str:
        return ": ".join(filter(None, (self.label, self.detail)))

    @property
    def is_grave(self) -> bool:
        return self.tone in ("bad", "warn")


@dataclass(frozen=True)
class Items:
    items: Sequence[Item]
    most: int = 10
    """This many grave items are shown at first sight."""
    of_prose: bool = False
    """Their fields are sentences, and not values."""

    def split(self) -> tuple[list[Item], list[Item]]:
        """Returns the items to show at first sight, grave ones first, and then the rest."""
        grave = [item for item in self.items if item.is_grave]
        calm = [item for item in self.items if not item.is_grave]
        return grave[: self.most] + calm[:_MOST_CALM_ITEMS], grave[self.most :] + calm[_MOST_CALM_ITEMS:]


@dataclass(frozen=True)
class CheckList:
    """This sets out the checks of one version, or of two under the names of their sides."""

    table: CheckTable
    before: str
    after: str
    title: str = "Checks"
    is_repeated: bool = False
    """The checks that pass throughout are listed elsewhere, so counting them is enough."""


@dataclass(frozen=True)
class Statistics:
    statistics: Sequence[Statistic]
    compact: bool = False


class TableRow(NamedTuple):
    name: str
    cells: Sequence[str]
    aside: str = ""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    """The first of these stands over the names of the rows."""
    rows: Sequence[TableRow]
    numeric: bool = False


@dataclass(frozen=True)
class Scores:
    """A model scored each criterion out of 10, on one side or on two."""

    sides: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Score | None]]]


class OpinionNote(NamedTuple):
    """A model raised this problem or gave this answer, as part of an opinion."""

    text: str
    severity: str = ""
    suggestion: str = ""
    is_favourable: bool = False


@dataclass(frozen=True)
class Opinion:
    """A model said this, and no program has checked it."""

    who: str
    lines: Sequence[str]
    observations: Sequence[OpinionNote] = ()


@dataclass(frozen=True)
class FeedbackPoint:
    """A reviser was given this point, and `fate` says what became of it."""

    text: str
    label: str
    """This is the name of a failing check, or the severity that the critic gave."""
    from_check: bool
    fate: str
    tone: Tone
    basis: str = ""
    """This says how its fate is known, and is empty if it is not."""
    measured: bool = False
    suggestion: str = ""
    now: str = ""
    """A check that still fails says this of the revision, where that is new."""


@dataclass(frozen=True)
class FeedbackPoints:
    points: Sequence[FeedbackPoint]


class Highlight(NamedTuple):
    """A check or the critic objects to these words of a text."""

    words: str
    why: str
    measured: bool


@dataclass(frozen=True)
class FullText:
    """This is code in the given language, or else prose in Markdown."""

    text: str
    language: str | None
    highlights: Sequence[Highlight] = ()


@dataclass(frozen=True)
class TextDiff:
    before: str
    after: str
    language: str | None
    names: tuple[str, str]
    most_lines: int = 30
    """A brief receipt shows no more lines than this."""
    keeps_unchanged: bool = True
    """The unchanged stretches can be unfolded, where the format allows."""


@dataclass(frozen=True)
class DiffExcerpt:
    """This is one change out of a diff of the texts `before` and `after`."""

    rows: Sequence["DiffRow"]
    language: str | None
    before: str
    after: str
    removed: str
    added: str


class Chart:
    """Only a page draws a chart, so a layout gives its figures in words too. `charts` has the kinds."""


@dataclass(frozen=True)
class Card:
    """A card holds one of a series, such as a round of a run. On a page it opens and closes."""

    name: str
    aside: str
    blocks: Sequence["Block"]
    headline: Headline | None = None
    badges: Sequence[StatusLine] = ()
    is_result: bool = False
    is_open: bool = False


@dataclass(frozen=True)
class Cards:
    title: str
    cards: Sequence[Card]


@dataclass(frozen=True)
class Footer:
    text: str
    notes: Sequence[str] = ()
    recap: Headline | None = None
    """This is said again where the top may have scrolled out of sight."""
    has_legend: bool = False
    """A page says here how it tells facts from opinions."""


Block = (
    Receipt
    | Group
    | Headline
    | Title
    | Paragraph
    | Bullets
    | StatusLines
    | Items
    | CheckList
    | Statistics
    | Table
    | Scores
    | Opinion
    | FeedbackPoints
    | FullText
    | TextDiff
    | DiffExcerpt
    | Chart
    | Cards
    | Footer
)


def grouped(blocks: Iterable[Block], title: str = "", aside: str = "") -> list[Block]:
    """Returns a list of one group that holds these blocks, or an empty list if there are none."""
    held = list(blocks)
    return [Group(held, title, aside)] if held else []


def items_in(blocks: Iterable[Block]) -> Iterator[Item]:
    """Yields the items of these blocks, and of every group or card among them."""
    for block in blocks:
        if isinstance(block, Items):
            yield from block.items
        elif isinstance(block, Receipt | Group):
            yield from items_in(block.blocks)
        elif isinstance(block, Cards):
            for card in block.cards:
                yield from items_in(card.blocks)

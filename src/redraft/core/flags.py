"""A flag is what a program noticed in a text. A reader may clear it, on a ground that a program checks."""

from typing import Literal

from redraft.core.frozen import Frozen

Ground = Literal[
    "asked",  # the request calls for it
    "same",  # it says what the original or a source says
    "derived",  # it is worked out from figures that are there
]


class Fact(Frozen):
    """This is a figure, date, name or quotation that the original and the sources lack."""

    kind: Literal["number", "date", "name", "quotation"]
    written: str
    detail: str = ""
    """This is what happened to it, as a clause that stands alone."""
    lead: str = ""
    """These are the few words before it, which show its place and any hedge."""
    trail: str = ""
    """These are the few words after a figure, which may give its scale or the whole that it is a share of."""
    replaces: tuple[str, ...] = ()
    """These are the items of the earlier text whose place it may have taken.

    A quotation alone cannot clear it then.
    """
    was: str = ""
    """This is the earlier sentence, if one of those items stood in it."""
    counterpart: str = ""
    """These are for a figure, the earlier sentences that its own sentence came from."""
    is_freed: bool = False
    """The request's wording lets figures change, so it is harm only if it is shown to be wrong."""


class Clearance(Frozen):
    """This is a flag that was cleared."""

    flag: str
    """This is the fact as it is written, or the `where` of any other effect."""
    ground: Ground
    evidence: str
    """This is the quotation or the arithmetic."""
    is_fact: bool = False

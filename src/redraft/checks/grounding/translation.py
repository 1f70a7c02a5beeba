"""What is left of a claim to check, in another language than its source's."""

import re

from redraft.checks.grounding.claims import Claim
from redraft.checks.grounding.index import Index
from redraft.checks.grounding.numbers import find_numbers


def is_translated(claim: Claim, index: Index) -> bool:
    """Whether only its words differ. Figures stay as they are, but for their separators and the clock."""
    if claim.is_wording:
        return True
    if claim.kind == "date":
        return all(
            index.has_digits(figure.lstrip("0") or "0", "") for figure in re.findall(r"\d+", claim.written)
        )
    number = next(find_numbers(claim.written), None)
    hour = re.fullmatch(r"1[3-9]|2[0-3]", claim.written)
    if hour and index.has_time(int(hour[0]) * 60):
        return True
    # A scale in English words was read, and was found to differ.
    scaled = re.search(r"(?i)(?:thousand|[mb]illion)\b", claim.written)
    return number is not None and not scaled and index.has_digits(claim.written, number.amounts[0].unit)

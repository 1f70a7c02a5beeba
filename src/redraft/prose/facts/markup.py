"""Blanks out the parts of a Markdown text that state no fact, such as code and the numbers of steps."""

import re

from redraft.text.document.inline import blank
from redraft.text.document.parse import parse

_NOT_CLAIMS = (
    r"\[\d{1,3}\]|&#?\w++;"
    r"|\[(?:Your|Insert|Name|Recipient|Company|Date)\b[^\[\]\n]*+\](?!\()|(?<![\w.+-])[\w.+-]++@[\w.-]++"
    r"|^[ \t>#*_]*+(?:\(?\d{1,3}[.)](?!\d)|(?:Step|Part|Section|Chapter|Tip|Point) \d{1,3}\b|[IVX]{1,4}\.)"
    r"|^[ \t>#*_]*+\(?[A-Za-z][.)](?= )"
    r"|^#++ \d{1,2}(?:\.\d{1,2})++|(?<=\s)\(\d\)(?=\s)|\b24/7\b|\b1:1\b|\(?(?:Word count: \d+|\b\d+ words\))"
)


def without_markup(text: str) -> str:
    """Returns the text with all that states no fact blanked out, so that positions stay the same."""
    # JSON is an answer, not an example, and its strings are not quotations.
    if re.match(r'\s*(?:```(?:json)?\s*)?(?:\[\s*)?(?:\{\s*"|\[\s*")', text):
        text = re.sub(r'"\w[\w -]*+"\s*:|\\.|"|```(?:json)?', lambda found: "|" * len(found[0]), text)
    text = blank(text, parse(text).markup)
    return blank(text, (found.span() for found in re.finditer(_NOT_CLAIMS, text, re.M)))

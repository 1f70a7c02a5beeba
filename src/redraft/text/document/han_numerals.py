"""Reads Chinese, Japanese and Korean numerals, for requests and for texts alike."""

import re
from collections.abc import Iterator
from decimal import Decimal

# By the power of ten.
_SCALES = {"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8, "兆": 12}
_SCALES |= {"십": 1, "백": 2, "천": 3, "만": 4, "억": 8, "조": 12}
_DIGITS = "〇零一二两兩三四五六七八九"
_AS_DIGITS = str.maketrans(_DIGITS, "0012223456789", ",")


def find_han_numerals(text: str) -> Iterator[tuple[re.Match[str], Decimal]]:
    """Yields each numeral such as "三十二", "3.2万" or "1億2000万", with its value."""
    if text.isascii():
        return
    part = rf"\d[\d,]{{0,20}}(?:\.\d{{1,9}})?|[{_DIGITS}]{{1,8}}|[{''.join(_SCALES)}]"
    for found in re.finditer(rf"(?:{part})(?:(?:(?<=[만억조]) )?(?:{part})){{0,20}}", text):
        parts = re.findall(part, found[0])
        if any(each in _SCALES or each[0] in _DIGITS for each in parts):
            yield found, _value(parts)


def _value(parts: list[str]) -> Decimal:
    """Adds up the parts of a numeral, where each scale multiplies all that follows a greater one."""
    terms: list[tuple[int, Decimal]] = []
    for part in parts:
        if part not in _SCALES:
            terms.append((0, Decimal(part.translate(_AS_DIGITS))))
            continue
        power, smaller = _SCALES[part], Decimal(0)
        while terms and terms[-1][0] < power:
            smaller += terms.pop()[1]
        terms.append((power, (smaller or Decimal(1)).scaleb(power)))
    return sum((value for _, value in terms), Decimal(0))

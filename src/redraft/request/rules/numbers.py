"""Numbers as people write them in a brief: 300, 1,500, 2k, twenty-five, a hundred and fifty."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    "single": 1,
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_BELOW_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?"
    rf"|{_SMALL.replace(' ', '|')})\b"
)

NUMBER = (
    r"(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,3}(?:\.\d)?k|\d{1,7}|(?:an? |one )?single"
    rf"|(?:(?:a|{_BELOW_100})[- ])?(?:hundred|thousand|dozen)(?: [a-z]+ hundred)?(?:(?: and)? {_BELOW_100})?"
    rf"|{_BELOW_100})"
)


def value_of(number: str) -> int:
    """The value of a text that matches NUMBER."""
    if number[0].isdigit():
        return round(float(number[:-1]) * 1000) if number.endswith("k") else int(number.replace(",", ""))
    if number.endswith("single"):
        return 1
    thousands = rest = 0
    for word in re.split("[- ]", number):
        if word == "thousand":
            thousands, rest = max(rest, 1) * 1000, 0
        elif word in _SCALES:
            rest = max(rest, 1) * _SCALES[word]
        else:
            rest += _VALUES.get(word, 0)
    return thousands + rest

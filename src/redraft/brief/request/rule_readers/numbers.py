"""Numbers as people write them in a brief: 300, 1,500, 2k, twenty-five, a hundred and fifty."""

from redraft.text.document.numerals import number_words, read_words

_BELOW_100 = rf"(?:(?:{number_words(20, 90)})(?:[- ](?:{number_words(1, 9)}))?|{number_words(0, 19)})\b"

NUMBER = (
    r"(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,3}(?:\.\d)?k|\d{1,7}|(?:an? |one )?single"
    rf"|(?:(?:a|{_BELOW_100})[- ])?(?:hundred|thousand|dozen)(?: [a-z]+ hundred)?(?:(?: and)? {_BELOW_100})?"
    rf"|{_BELOW_100})"
)


def value_of(number: str) -> int:
    """Returns the value of a text that matches NUMBER."""
    if number[0].isdigit():
        return round(float(number[:-1]) * 1000) if number.endswith("k") else int(number.replace(",", ""))
    if number.endswith("single"):
        return 1
    return int(read_words(number.removeprefix("a").lstrip("- ")).value or 0)

"""Words a number of things, for messages and receipts."""


def plural(number: int, noun: str) -> str:
    """Gives a number with its noun, as in "1 test" or "1,200 tests"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

"""Lists of words, written as text."""


def vocabulary(listed: str) -> frozenset[str]:
    """A set of words, from a string that holds them with spaces between."""
    return frozenset(listed.split())

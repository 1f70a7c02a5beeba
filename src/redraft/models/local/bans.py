"""The tokens to withhold from a model, so that it writes around a forbidden word or mark.

The same ban as a grammar is slower, and leaves the model writing without end.
"""

from collections.abc import Iterable

import httpx2

_BESIDE_A_MARK = "\"'”’).*"
# A shorter start of a word is shared by too many others.
_TELLING_START = 4
_MOST_BANS = 50


async def banned_tokens(client: httpx2.AsyncClient, avoid: Iterable[str]) -> list[int]:
    """Asks the engine for the tokens that spell, or tellingly begin, the forbidden words and marks."""
    banned = set()
    for spelling in {s for text in list(avoid)[:_MOST_BANS] for s in _spellings(text)}:
        response = await client.post("/tokenize", json={"content": spelling, "with_pieces": True})
        first, *rest = response.raise_for_status().json()["tokens"]
        piece = first["piece"].strip() if isinstance(first["piece"], str) else ""
        if not rest or (piece.isalpha() and len(piece) >= _TELLING_START):
            banned.add(first["id"])
    return sorted(banned)


def _spellings(text: str) -> set[str]:
    """Returns the ways in which a word or a mark may be tokenised. A phrase has none."""
    if text.isalpha():
        return {space + form for form in (text.lower(), text.title(), text.upper()) for space in ("", " ")}
    if len(text) == 1 and text.isprintable():
        return {text, f" {text}", *(form for c in _BESIDE_A_MARK for form in (text + c, c + text))}
    return set()

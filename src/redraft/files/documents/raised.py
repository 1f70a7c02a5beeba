"""Raised and lowered characters. As plain digits, a footnote mark or a power would join the number before."""

_RAISED = str.maketrans(
    "0123456789+-−–=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
)
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def raised(text: str) -> str:
    """Of the same length. Letters that spell something, as in 21st, stay as people type them."""
    return text if any(len(word) > 1 and word.isalpha() for word in text.split()) else text.translate(_RAISED)


def lowered(text: str, before: str) -> str:
    """Of the same length. CO2 stays as people type it."""
    return text.translate(_LOWERED) if before[-1:].isdecimal() else text

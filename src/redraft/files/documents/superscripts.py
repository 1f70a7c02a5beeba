"""Raised and lowered characters. As plain digits, a footnote mark or a power would join the number before."""

_RAISED = str.maketrans(
    "0123456789+-−–=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
)
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def raised(text: str) -> str:
    """Returns a text in superscript characters, of the same length. Letters such as those of 21st stay."""
    return text if any(len(word) > 1 and word.isalpha() for word in text.split()) else text.translate(_RAISED)


def lowered(text: str, before: str) -> str:
    """Returns digits in subscript characters if they follow a digit. CO2 stays as people type it."""
    return text.translate(_LOWERED) if before[-1:].isdecimal() else text

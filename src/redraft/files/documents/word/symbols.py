"""Fonts that draw other characters than the file holds: in Symbol, an "m" is the micro sign."""

UNKNOWN = "\ufffd"

_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"
_SYMBOL = {**dict(enumerate(_LOW, 0x20)), **dict(enumerate(_HIGH, 0xA0)), 0xF1: "⟩", 0xF2: "∫"}
_WINGDINGS = {
    0x20: " ",
    0x4A: "☺",
    0x4C: "☹",
    0x6C: "●",
    0x6E: "■",
    0x6F: "☐",
    0x71: "☐",
    0x78: "☒",
    0xA7: "▪",
    0xA8: "☐",
    0xDF: "←",
    0xE0: "→",
    0xE8: "→",
    0xFB: "✗",
    0xFC: "✓",
    0xFD: "☒",
    0xFE: "☑",
}
_FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS}
_FONTS |= {name: {0x20: " "} for name in ("wingdings 2", "wingdings 3", "webdings", "mt extra")}


def drawn(text: str, font: str | None) -> str:
    """Returns the characters that a font draws for a text, which are as many as it has."""
    table = _FONTS.get((font or "").lower())
    if table is None and text.isascii():
        return text
    # Word stores such a font's characters either as bytes, or moved up to U+F000.
    own = (0xF0,) if table is None else (0x00, 0xF0)
    return "".join((table or {}).get(ord(c) & 0xFF, UNKNOWN) if ord(c) >> 8 in own else c for c in text)

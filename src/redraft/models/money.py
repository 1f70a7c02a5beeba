"""A sum of money in words, the same in a receipt and in an error."""

_LEAST = 0.000001


def dollars(amount: float, *, lower_bound: bool = False) -> str:
    """Writes a sum of money with no exponent. The smaller the sum, the more places it gets."""
    if 0 < amount < _LEAST and not lower_bound:
        return f"under ${_LEAST:f}"
    places = 2 if amount >= 1 else 4 if amount >= 0.001 else 6
    whole, _, cents = f"{amount:,.{places}f}".partition(".")
    written = f"${whole}.{cents.rstrip('0'):0<2}" if amount else "$0"
    return f"at least {written}" if lower_bound else written

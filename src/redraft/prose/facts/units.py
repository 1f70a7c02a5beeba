"""Lists units as people write them, and converts a quantity from one unit to the others."""

from collections.abc import Iterator
from decimal import Decimal


def _meanings(table: dict[str, str]) -> dict[str, str]:
    """Maps each spelling to its unit, from a table of each unit's spellings with "|" between them."""
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split("|")}


def _sizes(listed: str) -> dict[str, Decimal]:
    """Reads a string such as "cm=.01 km=1000" into the size of each unit."""
    return {unit: Decimal(size) for unit, size in (entry.split("=") for entry in listed.split())}


_PREFIXES = {"k": "kilo", "m": "mega", "g": "giga", "t": "tera"}
UNITS = _meanings(
    {
        "%": "%|％|percent|per cent|per-cent|pct|pc|percentage point",
        "$": "$|usd|dollar|us dollar",
        "£": "£|gbp|pound",
        "€": "€|eur|euro",
        "¥": "¥|jpy|yen|cny|yuan",
        "₹": "₹|inr|rupee",
        "km": "km|kilometre|kilometer",
        "metre": "metre|meter",
        "cm": "cm|centimetre|centimeter",
        "mm": "millimetre|millimeter",
        "foot": "ft|foot|feet",
        "inch": "inch|inches",
        "tonne": "tonne|ton",
        "kg": "kg|kilo|kilogram",
        "g": "g|gram",
        "mg": "mg|milligram",
        "mcg": "mcg|µg|μg|ug|microgram",
        "lb": "lb",
        "oz": "oz|ounce",
        "l": "l|litre|liter",
        "ml": "ml|millilitre|milliliter",
        "tsp": "tsp|teaspoon",
        "tbsp": "tbsp|tablespoon",
        "°c": "c|°c|° c|ºc|℃|celsius|degrees c|degrees celsius|degrees centigrade",
        "°f": "f|°f|° f|ºf|℉|fahrenheit|degrees f|degrees fahrenheit",
        "w": "w|watt",
        **{f"{short}w": f"{short}w|{long}watt" for short, long in _PREFIXES.items()},
        **{f"{s}wh": f"{s}wh|{long}watt-hour|{long}watt hour" for s, long in _PREFIXES.items()},
        **{f"{short}b": f"{short}b|{long}byte" for short, long in _PREFIXES.items()},
        **{f"{short}hz": f"{short}hz|{long}hertz" for short, long in _PREFIXES.items()},
        "mph": "mph|miles per hour|miles an hour",
        "km/h": "km/h|kph|kilometres per hour|kilometers per hour|kilometres an hour",
        "ms": "ms|millisecond",
        "second": "second|sec",
        "minute": "minute|min",
        "hour": "hour|hr|h|heure|stunde|stunden|hora|godzin|godziny",
        "day": "day|jour|tage|tagen|día|giorni|dagen|dni",
        "week": "week|wk|semaine|woche|wochen|semana|settimane|weken|tygodnie|tygodni",
        "month": "month|mo|mth|mois|monat|monate|monaten|meses|mesi|maanden|miesiące|miesięcy",
        "year": "year|yr|ans|jahr|jahre|jahren|año|anni|jaar|lata|lat",
        **{unit: unit for unit in ("mile", "gallon", "acre", "hectare", "decade")},
    }
)
CAPITALS_ONLY = ("c", "f", "w")
"""In lower case these are cents, flats and wins."""
PERIODS = _sizes("hour=1 day=24 night=24 week=168 month=730 quarter=2190 year=8760")
RATE_PERIODS = PERIODS | {"minute": Decimal(1) / 60, "second": Decimal(1) / 3600}
"""These periods may follow a figure. Elsewhere, "a second" and "a minute" are seldom periods."""
PER_PERIOD = {"pa": "year", "pw": "week", "pcm": "month"}
"""These abbreviations hold their own "per"."""

_MEASURES = (
    _sizes("mm=.001 cm=.01 metre=1 km=1000 inch=.0254 foot=.3048 mile=1609.344"),
    _sizes("mcg=1e-6 mg=.001 g=1 kg=1000 tonne=1e6 oz=28.3495 lb=453.592"),
    _sizes("ml=1 l=1000 tsp=5 tbsp=15 gallon=3785.41"),
    _sizes("l=1000 gallon=4546.09"),
    _sizes("w=1 kw=1e3 mw=1e6 gw=1e9 tw=1e12"),
    *(_sizes(f"k{unit}=1 m{unit}=1e3 g{unit}=1e6 t{unit}=1e9") for unit in ("wh", "b", "hz")),
    _sizes("kb=1 mb=1024 gb=1048576 tb=1073741824"),
    _sizes("km/h=1 mph=1.609344"),
    _sizes("acre=1 hectare=2.47105"),
    _sizes("ms=.001 second=1 minute=60 hour=3600 day=86400 week=604800"),
    _sizes("month=1 year=12 decade=120"),
)
_EXACT = Decimal("1e-9")


def equivalents(value: Decimal, unit: str) -> Iterator[tuple[Decimal, Decimal, str]]:
    """Yields the least and the most that a quantity is in each other unit, with that unit.

    Between systems a conversion is rounded, to its last digit and by 5% at most. Within one it is exact.
    """
    slack = last_place(value) / 2
    if unit in ("°c", "°f"):
        slack = min(slack, Decimal(5))
        low, high = (
            edge * 9 / 5 + 32 if unit == "°c" else (edge - 32) * 5 / 9
            for edge in (value - slack, value + slack)
        )
        yield low, high, "°f" if unit == "°c" else "°c"
    for sizes in _MEASURES:
        if unit not in sizes:
            continue
        for other in sizes.keys() - {unit}:
            ratio = sizes[unit] / sizes[other]
            whole = not max(ratio, sizes[other] / sizes[unit]) % 1
            reach = abs(value) * _EXACT if whole else min(slack, abs(value) / 20)
            yield (value - reach) * ratio, (value + reach) * ratio, other


def last_place(value: Decimal) -> Decimal:
    """Returns the worth of a value's last digit that is not a zero: 100 for 4,200."""
    return Decimal(10) ** int(value.normalize().as_tuple().exponent)

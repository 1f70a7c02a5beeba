"""Takes out of two records what differs from run to run: readings of the clock, and whatever else varies."""

import re
from datetime import UTC, datetime
from difflib import SequenceMatcher
from typing import Any

from redraft.code.engine.watched_runs import Record

MASK = "<varies>"
_COMPARED = ("steps", "before", "state", "tables", "effects", "later", "readings", "asserted")
_NUMBERS = ("float", "complex", "int", "bytes")
# A calendar's digits from the year down may have any signs between them or none, as in a file's name.
_MOMENT = re.compile(
    r"((?<!\d)2\d{3}(?:[-/._]?\d\d){2}[-T _]?\d\d[-:._]?\d\d(?:[-:._]?\d\d(?:\.\d+)?)?"
    r"|(?<=datetime\()\d{4}(?:, \d+){4,6}"
    r"|\b[12]\d{9}(?:\.\d+)?\b)"
)
_AGE = re.compile(r"\b((?:just )?now|a moment ago|(?:an?|\d\d?)(?:\s|&nbsp;)seconds? ago|seconds ago)\b")
_TOKEN = re.compile(r"\d[\d:.T-]*\d(?!\w)|[\w+=-]+|.", re.DOTALL)
_QUARTER_HOUR, _SET_UP_SECONDS = 900, 90


def on_one_clock(old: Record, new: Record) -> Record:
    """Returns the new record, with the old one's moments wherever both are equally far from their clocks.

    Stopping the clock would change how tests end. This way a wrong offset or time zone still shows.
    """
    clocks = float(old["clock"]), float(new["clock"])
    aligned = {name: _aligned(old[name], new[name], clocks) for name in _shared(old, new)}
    arguments = list(old.get("before", {}).values())
    # A call that is given a time may be working out the very words.
    if not any(re.search("float|timedelta|datetime", repr(each)[:30]) for each in arguments):
        given = {str(each) for each in arguments if type(each) is int}
        aligned = {name: _of_one_age(old[name], each, given) for name, each in aligned.items()}
    return {**new, **aligned}


def _of_one_age(old: Any, new: Any, given: set[str]) -> Any:
    """Gives the new value the old one's ages of some seconds, which say only how long its test has run.

    An age is left as it is if it has a number that the call was `given`.
    """
    if old == new or type(old) is not type(new):
        return new
    if isinstance(new, dict):
        return {key: _of_one_age(old.get(key), value, given) for key, value in new.items()}
    if isinstance(new, list):
        return [*(_of_one_age(a, b, given) for a, b in zip(old, new, strict=False)), *new[len(old) :]]
    if not isinstance(new, str):
        return new
    olds, news = _AGE.split(old), _AGE.split(new)
    for at in range(1, min(len(olds), len(news)), 2):
        was, now = (re.findall(r"\d+|^an? s", each[at]) for each in (olds, news))
        # The same number in other words is a change of wording.
        if was != now and given.isdisjoint([*was, *now]):
            news[at] = olds[at]
    return "".join(news)


def _shared(*records: Record) -> list[str]:
    """Lists the compared facets that all of those records have."""
    return [name for name in _COMPARED if all(name in record for record in records)]


def _is_tagged(tag: str, *values: Any) -> bool:
    """Says whether all those encoded values are of that kind, such as "dict"."""
    return all(type(each) is list and len(each) == 2 and each[0] == tag for each in values)


def _aligned(old: Any, new: Any, clocks: tuple[float, float]) -> Any:
    """Returns the new value, with the old one's timestamps wherever they stand for the same moment."""
    if old == new or type(old) is not type(new):
        return new
    if isinstance(new, dict):
        return {key: _aligned(old.get(key), value, clocks) for key, value in new.items()}
    if _is_tagged("dict", old, new):
        known = {repr(key): value for key, value in old[1]}
        return ["dict", [[key, _aligned(known.get(repr(key)), value, clocks)] for key, value in new[1]]]
    if isinstance(new, list):
        return [*(_aligned(a, b, clocks) for a, b in zip(old, new, strict=False)), *new[len(old) :]]
    if type(new) is int:
        return int(_aligned(str(old), str(new), clocks))
    if not isinstance(new, str):
        return new
    olds, news = _MOMENT.split(old), _MOMENT.split(new)
    for at in range(1, min(len(olds), len(news)), 2):
        if _is_one_moment(olds[at], news[at], clocks):
            news[at] = olds[at]
    return "".join(news)


def _is_one_moment(old: str, new: str, clocks: tuple[float, float]) -> bool:
    """Says whether two timestamps were read from their runs' clocks, with the same offset."""
    if _is_calendar(old) and re.sub(r"\d", "", old) != re.sub(r"\d", "", new):
        return False
    try:
        offsets = [_seconds(text) - clock for text, clock in zip((old, new), clocks, strict=True)]
    except ValueError:
        return False
    # Time zones and lifetimes are whole quarters of an hour, or else short.
    is_read_from_the_clock = all(
        abs(offset) < _QUARTER_HOUR or (2 - offset) % _QUARTER_HOUR < _SET_UP_SECONDS for offset in offsets
    )
    return is_read_from_the_clock and abs(offsets[0] - offsets[1]) < _SET_UP_SECONDS / 1.5


def _is_calendar(text: str) -> bool:
    """Says whether a timestamp spells a date and a time, unlike a `datetime`'s arguments or a Unix time."""
    return "," not in text and not re.fullmatch(r"\d{10}(?:\.\d+)?", text)


def _seconds(text: str) -> float:
    """Returns the Unix time of a date with a time, of a `datetime`'s arguments, or of a number in text."""
    if _is_calendar(text):
        fields = [text[:4], *re.findall(r"\d\d", text[4:])[:5]]
    elif "," in text:
        fields = text.split(", ")[:6]
    else:
        return float(text)
    year, month, day, hour, minute, *rest = map(int, fields)
    return datetime(year, month, day, hour, minute, tzinfo=UTC).timestamp() + sum(rest)


def masked(old: Record, again: Record, new: Record) -> tuple[Record, Record]:
    """Returns the old record and the new, with `MASK` for each span in which the base's runs differ."""
    again, new = on_one_clock(old, again), on_one_clock(old, new)
    pairs = {name: _masked(old[name], again[name], new[name]) for name in _shared(old, again, new)}
    return old | {k: pair[0] for k, pair in pairs.items()}, new | {k: pair[1] for k, pair in pairs.items()}


def _masked(old: Any, again: Any, new: Any) -> tuple[Any, Any]:
    """Returns the old value and the new, masked wherever the base's two runs (`old`, `again`) differ."""
    values = old, again, new
    if old == again:
        return old, new
    if all(isinstance(each, dict) for each in values):
        return _masked_mapping(old, again, new)
    if all(isinstance(each, str) for each in values):
        return _masked_text(old, again, new)
    if all(isinstance(each, list) for each in values):
        return _masked_collection(old, again, new)
    if type(old) is type(again) and type(old) is not type(new):
        return old, new
    return MASK, MASK


def _masked_collection(old: list[Any], again: list[Any], new: list[Any]) -> tuple[Any, Any]:
    """Masks an encoded dict, set or list. An order that varies between runs is ignored."""
    values = old, again, new
    if _is_tagged("dict", *values) and [pair[0] for pair in old[1]] == [pair[0] for pair in again[1]]:
        keys = {repr(key): key for each in values for key, _ in each[1]}
        one, other = _masked_mapping(*({repr(key): value for key, value in each[1]} for each in values))
        return ["dict", [[keys[k], v] for k, v in one.items()]], [
            "dict",
            [[keys[k], v] for k, v in other.items()],
        ]
    if _is_tagged("set", *values) and len(old[1]) == len(new[1]):
        steady = [each for each in old[1] if each in again[1]]
        return ["set", steady], ["set", [each for each in steady if each in new[1]]]
    if _is_tagged("list", *values) and sorted(map(repr, old[1])) == sorted(map(repr, again[1])):
        return ["list", sorted(old[1], key=repr)], ["list", sorted(new[1], key=repr)]
    return _masked_list(old, again, new)


def _masked_mapping(old: Record, again: Record, new: Record) -> tuple[Record, Record]:
    """Masks two mappings key by key. A key that the base has in only one run is left out."""
    unsteady = old.keys() ^ again.keys()
    one = {key: value for key, value in old.items() if key not in unsteady}
    other = {key: value for key, value in new.items() if key not in unsteady}
    for key in one.keys() & other.keys():
        one[key], other[key] = _masked(old[key], again[key], new[key])
    return one, other


def _masked_list(old: list[Any], again: list[Any], new: list[Any]) -> tuple[Any, Any]:
    """Masks a JSON list item by item. It is either a list of values, or one value's tag and content."""
    if len(old) != len(again):
        return [], []
    tag = old[0] if len(old) == 2 and isinstance(old[1], list) else None
    if (old[0] in _NUMBERS and len(old) == 2) or (isinstance(tag, str) and tag != again[0]):
        return MASK, MASK
    if len(old) != len(new) or (isinstance(tag, str) and tag != new[0]):
        return old, new
    if isinstance(tag, str) and isinstance(again[1], list) and len(old[1]) != len(again[1]):
        return MASK, MASK
    pairs = [_masked(*each) for each in zip(old, again, new, strict=True)]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _masked_text(old: str, again: str, new: str) -> tuple[str, str]:
    """Returns the old text and the new, with the tokens masked that differ between the base's runs."""
    olds, agains, news = map(_TOKEN.findall, (old, again, new))
    # An insertion has no tokens of its own, so the places between tokens count too: token n is place 2n + 1.
    noisy = {place for span in _edits(olds, agains) for place in range(2 * span[0], 2 * span[1] + 1)}
    one, other, start = [], [], 0
    for first, last, new_first, new_last in _edits(olds, news):
        is_noise = noisy.issuperset(range(2 * first, 2 * last + 1))
        common = [MASK if 2 * at + 1 in noisy else olds[at] for at in range(start, first)]
        one += [*common, *([MASK] if is_noise else olds[first:last])]
        other += [*common, *([MASK] if is_noise else news[new_first:new_last])]
        start = last
    return "".join([*one, *olds[start:]]), "".join([*other, *olds[start:]])


def _edits(one: list[str], other: list[str]) -> list[tuple[int, int, int, int]]:
    """Lists the spans in which two lists of tokens differ, each as its start and end in both."""
    if len(one) == len(other):
        unlike = [at for at, pair in enumerate(zip(one, other, strict=True)) if pair[0] != pair[1]]
        if len(unlike) <= 2 + len(one) // 4:
            return [(at, at + 1, at, at + 1) for at in unlike]
    return [code[1:] for code in SequenceMatcher(None, one, other).get_opcodes() if code[0] != "equal"]

"""Reads the values that the harness sends out of the sandbox."""

from collections.abc import Callable
from typing import Any

from redraft.text.python.values import IteratorPrefix, Opaque, show

_READERS: dict[str, Callable[[Any], Any]] = {
    "int": lambda digits: int(digits, 16),
    "float": float,
    "complex": complex,
    "bytes": bytes.fromhex,
    "list": lambda items: [decode(item) for item in items],
    "start": lambda items: IteratorPrefix(map(decode, items)),
    "tuple": lambda items: tuple(map(decode, items)),
    "set": lambda items: frozenset(map(_decode_key, items)),
    "dict": lambda pairs: {_decode_key(key): decode(value) for key, value in pairs},
    "typed": lambda parts: decode(parts[1]),
    "raised": lambda kind: Opaque("error", f"<raises {kind}>"),
    "object": lambda parts: Opaque(str(parts[0]), str(parts[1]), decode(parts[2])),
}


def decode(data: Any) -> Any:
    """Turns the JSON that `watching.encoding.encode` made back into a value."""
    return _READERS[data[0]](data[1]) if isinstance(data, list) else data


def type_name(data: Any) -> str:
    """Names the type of an encoded value, as a caller would."""
    if not isinstance(data, list):
        return type(data).__name__
    if data[0] in ("typed", "object"):
        return str(data[1][0])
    return "list" if data[0] == "start" else str(data[0])


def _decode_key(data: Any) -> Any:
    """Decodes a dict's key or a set's item. One that cannot be hashed is replaced by its text."""
    value = decode(data)
    try:
        hash(value)
    except TypeError:
        return Opaque("key", show(value, 1000))
    return value

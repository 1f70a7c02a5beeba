"""Holds sample values of the well-known types that have no literals."""

from typing import NamedTuple

FILE, FOLDER = "notes.txt", "folder"


class LibraryClass(NamedTuple):
    module: str
    attributes: str
    """Code that reads any of these attributes from a value is likely to take this class."""
    arguments: tuple[str, ...]
    """Each is the source of the arguments that make one value."""


_CLASSES = {
    "date": ("datetime", "year month day weekday isoweekday toordinal isoformat strftime", (
        "2024, 1, 31", "2024, 2, 29", "2024, 3, 1", "2023, 12, 31", "2024, 6, 15", "2024, 6, 16",
    )),
    "datetime": ("datetime", "hour minute second tzinfo timestamp date astimezone microsecond", (
        "2024, 1, 31, 0, 0", "2024, 2, 29, 23, 59, 59", "2024, 6, 15, 12, 0", "2024, 6, 15, 9, 30",
        "2023, 12, 31, 17, 5, 1",
    )),
    "time": ("datetime", "", ("0, 0", "9, 30", "12, 0", "23, 59, 59")),
    "timedelta": ("datetime", "days seconds total_seconds", ("0", "1", "0, 59", "0, 3600", "400, 90", "-1")),
    "Decimal": ("decimal", "quantize as_tuple normalize", (
        "'0'", "'1'", "'2.50'", "'0.125'", "'19.99'", "'-3.5'",
    )),
    "Fraction": ("fractions", "numerator denominator", ("0", "1, 2", "3", "-7, 3", "22, 7")),
    "UUID": ("uuid", "", ("int=1", "int=255")),
    "Path": ("pathlib", "read_text write_text exists suffix stem parent is_file iterdir glob open", (
        repr(FILE), repr(FOLDER), "'folder/a.txt'", "'missing.tar.gz'",
    )),
    "StringIO": ("io", "read readline readlines write writelines seek tell flush", (
        "''", "'a b\\nc\\n'", "'1,2\\n\\n3,4'", "'[1]\\n{\"a\": 2}\\n'",
    )),
    "BytesIO": ("io", "read readline write seek tell", ("b''", "b'a b\\nc\\n'", "b'\\x00\\x01\\xff'")),
    "Counter": ("collections", "most_common elements", ("", "'aab'", "[1, 2, 2]")),
    "deque": ("collections", "popleft appendleft", ("", "[1]", "[3, 1, 2]")),
    "Random": ("random", "randint randrange shuffle uniform choice", ("0", "1")),
    "complex": ("builtins", "imag", ("0", "1, 2", "-1.5, 0.5")),
    "bytearray": ("builtins", "", ("b''", "b'ab'", "b'\\x00\\xff'")),
    "frozenset": ("builtins", "", ("[]", "[1, 2]", "[2, 3, 5]")),
    "range": ("builtins", "", ("0", "5", "2, 10, 3", "5, 0, -1")),
    "slice": ("builtins", "", ("2", "1, 3", "-2, None", "None, None, -1", "0, 9, 2")),
    "ValueError": ("builtins", "", ("'bad'",)),
}  # fmt: skip
KNOWN = {name: LibraryClass(*fields) for name, fields in _CLASSES.items()}
SYNONYMS = {
    "PathLike": "Path",
    "PurePath": "Path",
    "TextIO": "StringIO",
    "IO": "StringIO",
    "BinaryIO": "BytesIO",
    "Exception": "ValueError",
    "BaseException": "ValueError",
}
ARRAY_ATTRIBUTES = {
    "shape",
    "dtype",
    "ndim",
    "T",
    "mean",
    "reshape",
    "astype",
    "std",
    "sum",
    "flatten",
    "ravel",
}
FUNCTIONS = {
    0: ("lambda: 1", "list"),
    1: (
        "lambda x: x",
        "lambda x: x % 2 == 0",
        "lambda x: -x",
        "str",
        "bool",
        "lambda x: x * 2",
        "lambda x: 0",
    ),
    2: ("lambda a, b: a + b", "lambda a, b: a < b", "max", "lambda a, b: (a, b)"),
    3: ("lambda *args, **named: args", "lambda *args, **named: len(args)"),
}
"""These are simple functions, by how many arguments they take. Those under 3 take any number."""

"""The one place where secrets are masked: redraft's own keys, and the secret values of any project it read.

Evidence is masked as it enters a record, and a prompt as it is made. So receipts, the journal, traces and
every frontend are clean with no step of their own. The user's own texts are never masked, and so nothing that
is written back can be.
"""

import dataclasses
import json
import re
import threading
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar
from urllib.parse import quote, quote_plus

from redraft.files.secrets.policy import credentials_in, is_placeholder, login_in

MARK = "[redacted]"

_Record = TypeVar("_Record")
# So few characters of a secret are masked where it was visibly cut. Elsewhere a part must be longer.
_SHORTEST, _SHORTEST_UNCUT, _NEVER_BY_CHANCE = 4, 8, 16
_CUT_BEFORE = re.compile(r"(?:\.\.\.|…|chars\]|\*\*\*) ?$")
_CUT_AFTER = re.compile(r" ?(?:\.\.\.|…|\[\d+ chars|\*\*\*)")
_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")
_MOST_UNREAD_TREES = 8


class Scannable(Protocol):
    """This is what masking needs of a tree of files."""

    def secret_values(self) -> Iterable[tuple[str, str, bool]]: ...

    def has_committed(self, word: str) -> bool: ...


class _Secret:
    def __init__(self, value: str, name: str, tree: Scannable | None) -> None:
        self.value, self.name = value, name
        self.notice_in(tree)

    def notice_in(self, tree: Scannable | None) -> None:
        """Notes where the value was seen. Given a tree, it is an ordinary word if that tree's code has it."""
        self._tree, self._is_ordinary = tree, False
        self.is_token = tree is None

    @property
    def is_ordinary(self) -> bool:
        """Says whether the value also stands in the project's committed code, and so is no secret."""
        with _lock:
            if self._tree:
                self._is_ordinary = self._tree.has_committed(self.value)
                self._tree = None
            return self._is_ordinary


class _Spelling(NamedTuple):
    folded: str
    secret: _Secret


_lock = threading.RLock()
_keys: tuple[str, ...] = ()
_unread: list[Scannable] = []
_secrets: dict[str, _Secret] = {}
_index: dict[str, list[tuple[_Spelling, int]]] = {}
"""This gives, for each run of four characters, the spellings that hold it and where."""


def remember(key: str) -> None:
    """Takes note of one of redraft's own keys, which no text may hold, whoever wrote it."""
    global _keys
    if key in _keys or is_placeholder(key):
        return
    with _lock:
        spellings = {*_keys, key, quote(key, safe="", errors="replace")}
        # Longest first, since one key may contain another.
        _keys = tuple(sorted(spellings, key=len, reverse=True))


def remember_url(url: str) -> None:
    for key in (*credentials_in(url), *login_in(url)):
        remember(key)


def own_keys() -> tuple[str, ...]:
    return _keys


def redact(text: str) -> str:
    """Masks redraft's own keys alone. Unlike `mask`, it is safe on a draft or a model's reply."""
    for key in _keys:
        text = text.replace(key, MARK)
    return text


def notice(tree: Scannable) -> None:
    """Takes note of a snapshot's secrets. They are read only when there is something to mask."""
    with _lock:
        _unread.append(tree)
        if len(_unread) > _MOST_UNREAD_TREES:
            _read_trees()


def holds_secret(text: str) -> bool:
    """Says whether a text holds the whole of any secret."""
    _read_trees()
    return redact(text) != text or any(is_whole for *_, is_whole in _found(text))


def mask(record: _Record, sparing: object = ()) -> _Record:
    """Masks a text, or every text in a record. What stands in `sparing`, such as a task, is left."""
    _read_trees()
    return _Masker(sparing).record(record) if _keys or _secrets else record


@contextmanager
def masked_errors() -> Iterator[None]:
    """Masks the secrets in any error that is raised within, which may quote the project's code."""
    try:
        yield
    except Exception as error:
        error.args = mask(error.args)
        raise


class _Masker:
    def __init__(self, sparing: object) -> None:
        self._sparing = sparing

    @cached_property
    def _spared(self) -> str:
        return "\n".join(_texts(self._sparing)).translate(_LOWER)

    def record(self, value: Any) -> Any:
        """Returns a value with each text in it masked. What holds no secret is not copied."""
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            return {self.record(key): self.record(each) for key, each in value.items()}
        if isinstance(value, tuple | list):
            items = [self.record(each) for each in value]
            if all(new is old for new, old in zip(items, value, strict=True)):
                return value
            return value._make(items) if hasattr(value, "_make") else type(value)(items)
        if hasattr(value, "model_copy"):
            changes = self._fields(value, type(value).model_fields)
            return value.model_copy(update=changes) if changes else value
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            changes = self._fields(value, (field.name for field in dataclasses.fields(value)))
            return dataclasses.replace(value, **changes) if changes else value
        return value

    def _fields(self, record: object, names: Iterable[str]) -> dict[str, Any]:
        """Masks these fields of a record, and returns those that changed."""
        changes = {}
        for name in names:
            old = getattr(record, name)
            if (new := self.record(old)) is not old:
                changes[name] = new
        return changes

    def _text(self, text: str) -> str:
        """Replaces each secret in a text, or telling part of one, with a mark that names it."""
        text, pieces, done = redact(text), [], 0
        for start, end, secret, is_whole in _found(text):
            shown = text[start:end]
            if any(each.translate(_LOWER) in self._spared for each in (shown, secret.value)):
                continue
            # Marks differ where the values do, so that a difference can still be read.
            how = "form of " if is_whole else "part of "
            if shown == secret.value:
                how = ""
            pieces += [text[done:start], f"[redacted {how}{secret.name}]"]
            done = end
        return "".join([*pieces, text[done:]]) if pieces else text


def _texts(record: object) -> Iterator[str]:
    """Yields every text within a record."""
    if isinstance(record, str):
        yield record
    elif isinstance(record, tuple | list):
        for each in record:
            yield from _texts(each)
    elif hasattr(record, "model_copy"):
        yield from _texts(list(vars(record).values()))


def _found(text: str) -> Iterator[tuple[int, int, _Secret, bool]]:
    """Gives the start and end of each secret or telling part of one, the secret, and whether it is whole."""
    folded, done = text.translate(_LOWER) if _index else "", 0
    for start in range(len(folded) - _SHORTEST + 1):
        if start < done or not (places := _index.get(folded[start : start + _SHORTEST])):
            continue
        matches = []
        for spelling, offset in places:
            length = _shared(folded, start, spelling.folded, offset)
            if _tells(text, start, start + length, spelling, offset):
                is_exact = text[start : start + length] == spelling.secret.value
                matches.append((length, is_exact, length == len(spelling.folded), spelling.secret))
        if matches:
            length, _, is_whole, secret = max(matches, key=lambda match: match[:3])
            done = start + length
            yield start, done, secret, is_whole


def _shared(text: str, start: int, spelling: str, offset: int) -> int:
    """Counts how many characters of a text from `start` agree with a secret's spelling from `offset`."""
    length, most = _SHORTEST, min(len(text) - start, len(spelling) - offset)
    while length < most and text[start + length] == spelling[offset + length]:
        length += 1
    return length


def _tells(text: str, start: int, end: int, spelling: _Spelling, offset: int) -> bool:
    """Says whether this stretch of a text, which matches a secret from `offset`, is there because of it."""
    part, secret = text[start:end], spelling.secret
    has_start, has_end = offset == 0, offset + len(part) == len(spelling.folded)
    if has_start and has_end:
        in_a_word = part.isalpha() and (text[start - 1 : start].isalpha() or text[end : end + 1].isalpha())
        return secret.is_token or not (in_a_word or secret.is_ordinary)
    opens = has_start or _CUT_BEFORE.search(text[max(start - 8, 0) : start])
    closes = has_end or _CUT_AFTER.match(text, end)
    if opens and closes:
        # "Loading..." and "... test" are words, whatever secret starts or ends alike.
        is_telling = len(part) >= _SHORTEST_UNCUT or not part.isalpha() or not _is_plain(part)
    elif secret.is_token and len(part) >= _NEVER_BY_CHANCE:
        is_telling = True
    else:
        is_telling = len(part) >= _SHORTEST_UNCUT and not _is_plain(part)
    return is_telling and not secret.is_ordinary


def _is_plain(part: str) -> bool:
    """Says whether a text is only words, or only a number."""
    words = re.findall(r"[A-Za-z0-9]+", part)
    return all(word.isdigit() or re.fullmatch(r"[A-Z]?[a-z]+|[A-Z]+", word) for word in words)


def _read_trees() -> None:
    """Indexes the secrets of each tree that was noticed and has not been read yet."""
    with _lock:
        while _unread:
            tree = _unread.pop(0)
            for value, name, is_token in tree.secret_values():
                if not is_placeholder(value):
                    _add(value, name, None if is_token else tree)


def _add(value: str, name: str, tree: Scannable | None) -> None:
    """Indexes a secret under each of its spellings, by every run of four characters."""
    if known := _secrets.get(value):
        known.notice_in(tree)
        return
    namesakes = sum(each.name.partition(" #")[0] == name for each in _secrets.values())
    secret = _secrets[value] = _Secret(value, f"{name} #{namesakes + 1}" if namesakes else name, tree)
    for folded in {each.translate(_LOWER) for each in _spellings(value)}:
        spelling = _Spelling(folded, secret)
        for offset in range(len(folded) - _SHORTEST + 1):
            _index.setdefault(folded[offset : offset + _SHORTEST], []).append((spelling, offset))


def _spellings(value: str) -> Iterator[str]:
    """Gives the ways in which code commonly shows a value."""
    from html import escape

    data = value.encode(errors="replace")
    escaped = [repr(value)[1:-1], repr(f'{value}"')[1:-2], repr(data)[2:-1], json.dumps(value)[1:-1]]
    yield from (value, *escaped, *(repr(each)[1:-1] for each in escaped), escape(value))
    yield from (quote(data), quote(data, safe=""), quote_plus(data), value[::-1], data.hex())
    # Within longer base64, as in a Basic header, a value is spelled in one of three ways.
    for shift in range(3):
        encoded = b64encode(bytes(shift) + data).decode()
        middle = encoded[(0, 2, 3)[shift] : (shift + len(data)) * 4 // 3]
        if len(middle) >= _SHORTEST_UNCUT:
            yield middle

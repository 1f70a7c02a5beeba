"""Reads a structured answer: a strict parse first, repair last, and strict validation either way."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from redraft.loop.replies import loose_json
from redraft.loop.replies.outcomes import Unreadable
from redraft.loop.replies.tags import clean, drop_reasoning

T = TypeVar("T", bound=BaseModel)

_OBJECT = r"""\{\s*+(?:["'“]|[^\W\d]\w{0,60}+\s*+:|//|/\*|#|\Z)"""
_SCHEMA_WORDS = ("type", "title", "description", "required")
_MOST_OBJECTS = 200
_MOST_VALUES = 100_000
_CUT_OFF = "The JSON object is cut off or has an unclosed quote. Give it whole, and keep it short."
_TOO_MUCH = "The reply holds far too much. Give one short JSON object."


def read_json(reply: str, shape: type[T]) -> T:
    """Returns the JSON object in a reply as an instance of the shape. Raises Unreadable if there is none that
    fits.
    """
    text = clean(reply)
    whole = _parse(text)
    if isinstance(whole, str):
        text, whole = whole, _parse(whole)
    if isinstance(whole, dict):
        return _validate(whole, shape)
    text = drop_reasoning(text)
    if not text.strip():
        raise Unreadable("The reply holds no answer. Give the JSON object, without reasoning first.")
    return _the_answer(list(_objects(text, _fields(shape))), shape)


def free_prose(reply: str, shape: type[BaseModel]) -> str:
    """Returns the reply if it is a few words or more that are no refusal and no attempt at JSON, or else
    nothing.
    """
    text = drop_reasoning(clean(reply)).strip()
    field = rf"[\"'“{{]\s*(?:{'|'.join(map(re.escape, _fields(shape)))})[\"'”]?\s*:"
    attempted = re.match(r"(?:```\w*\s*)?[{\[]", text) or re.search(rf"(?i)```json|{field}|\{{\W*\Z", text)
    declined = re.match(
        r"(?i)\W*(?:(?:i['’]m |i am )?sorry\W+(?:but )?)?i (?:can['’]?t|cannot|won['’]t) (?:help|assist|do)",
        text,
    )
    word_count = len(re.findall(r"[^\W\d]{2,}|[^\0-\u2fff]", text[:500]))
    return "" if attempted or declined or word_count < 4 else text


def _parse(text: str) -> Any:
    """Parses text that is all JSON, or returns None."""
    try:
        return json.loads(text, strict=False, object_pairs_hook=loose_json.unique)
    except (ValueError, RecursionError):
        return None


def _fields(shape: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in shape.model_fields.items()]


def _objects(text: str, fields: list[str]) -> Iterator[dict[str, Any] | Unreadable]:
    """Yields each outermost object that names one of the fields or, for a broken one, what is
    wrong with it.
    """
    names_a_field = re.compile(rf"(?i)\b(?:{'|'.join(map(re.escape, fields))})[\"'”]?\s{{0,9}}:").search
    reader = loose_json.LooseJsonReader(text)
    end = 0
    for _ in range(_MOST_OBJECTS):
        opening = re.compile(_OBJECT).search(text, end)
        if not opening:
            return
        start = opening.start()
        try:
            data, end = reader.read(start)
        except loose_json.Excessive:
            break
        except loose_json.CutOff:
            raise Unreadable(_CUT_OFF) from None
        except loose_json.Malformed as error:
            end = error.position
            if names_a_field(text, start, end + 200):
                near = " ".join(text[max(start, end - 20) : end + 20].split())
                yield Unreadable(f"The JSON is not valid near {near!r}. Give one valid JSON object.")
                end = _past_braces(text, start, end)
        else:
            if text[max(0, start - 20) : start].rstrip().endswith("[") and text[end:].strip() in ("", ","):
                raise Unreadable(_CUT_OFF)
            if names_a_field(text, start, end):
                yield data
    raise Unreadable(_TOO_MUCH)


def _past_braces(text: str, start: int, error: int) -> int:
    """Returns where a broken object ends, so that an object inside it is not taken for the answer."""
    depth = 0
    for mark in re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[{}]').finditer(text, start):
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth -= 1
        if depth <= 0 and mark.end() > error:
            return mark.end()
    raise Unreadable(_CUT_OFF)


def _the_answer(objects: list[dict[str, Any] | Unreadable], shape: type[T]) -> T:
    """Returns the last object as the answer. It may follow an echo of the template, but not a different
    answer.
    """
    if not objects:
        raise _no_answer(shape)
    *earlier, last = objects
    if isinstance(last, Unreadable):
        raise last
    answer = _validate(last, shape)
    for data in earlier:
        try:
            agrees = isinstance(data, Unreadable) or _validate(data, shape) == answer
        except Unreadable:
            continue
        if not agrees:
            raise Unreadable("The reply holds several different JSON objects. Give exactly one.")
    return answer


def _validate(data: dict[str, Any], shape: type[T]) -> T:
    """Returns an object as an instance of the shape, after mending values that have only one meaning."""
    data = _instance(data, _fields(shape))
    # Without this, an object of the wrong shape would be read as all defaults: "no problems".
    if not data:
        raise _no_answer(shape)
    try:
        try:
            return _strictly(data, shape)
        except ValidationError as error:
            for problem in error.errors(include_url=False):
                _respell(data, problem["loc"], problem["type"], str(problem.get("ctx", {}).get("expected")))
            return _strictly(data, shape)
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, e['loc']))[:60]}: {e['msg']}" for e in error.errors()[:3]]
        raise Unreadable(
            f"The JSON does not fit ({'; '.join(problems)}). Give real values that do."
        ) from None


def _strictly(data: dict[str, Any], shape: type[T]) -> T:
    """Validates data against the shape with no conversion of types, and ignores any extra field."""
    try:
        text = json.dumps(data, ensure_ascii=False, allow_nan=False)
    except (ValueError, RecursionError):
        raise Unreadable("The JSON holds NaN, Infinity or endless nesting. Give real values.") from None
    if text.count(", ") > _MOST_VALUES:
        raise Unreadable(_TOO_MUCH)
    # Half a surrogate pair becomes "?": no text with one can be printed or sent on.
    return shape.model_validate_json(text.encode(errors="replace"), strict=True, extra="ignore")


def _instance(data: dict[str, Any], fields: list[str]) -> dict[str, Any]:
    """Returns the fields, wherever they were put: at the top, under a schema's `properties`, or under one
    key.
    """
    own = _known(data, fields)
    inner = data.get("properties")
    if "properties" not in fields and isinstance(inner, dict):
        return _known(inner, fields) | {key: value for key, value in own.items() if key not in _SCHEMA_WORDS}
    wrapped = [
        known for value in data.values() if isinstance(value, dict) and (known := _known(value, fields))
    ]
    return wrapped[0] if not own and len(wrapped) == len(data) == 1 else own


def _known(data: dict[str, Any], fields: list[str]) -> dict[str, Any]:
    """Returns the entries whose keys are among the fields, whatever their letter case."""
    spellings = {field.lower(): field for field in fields}
    loosely = {spellings[key.lower()]: value for key, value in data.items() if key.lower() in spellings}
    return loosely | {field: data[field] for field in fields if field in data}


def _respell(data: Any, place: tuple[int | str, ...], fault: str, expected: str) -> None:
    """Mends in place a value that has only one meaning: "Major" for "major", or 7.0 for 7."""
    try:
        for step in place[:-1]:
            data = data[step]
        value = data[place[-1]]
    except (LookupError, TypeError):
        return
    if isinstance(value, float) and value.is_integer():
        data[place[-1]] = int(value)
    elif isinstance(value, str) and fault in ("literal_error", "enum"):
        options = {option.lower(): option for option in re.findall(r"'([^']*)'", expected)}
        data[place[-1]] = options.get(value.strip().lower(), value)


def _no_answer(shape: type[BaseModel]) -> Unreadable:
    return Unreadable(f"The reply is not the answer. Give one JSON object with: {', '.join(_fields(shape))}.")

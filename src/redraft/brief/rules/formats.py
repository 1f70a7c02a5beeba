"""Rules on form: a regular expression, JSON, and a JSON Schema."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, NoReturn

from redraft.brief.rules.base import Result, Rule, distance, excerpt
from redraft.core.errors import UsageError

_REGEX_SECONDS = 5


@dataclass(frozen=True)
class Regex(Rule):
    pattern: str

    def __post_init__(self) -> None:
        import regex

        try:
            regex.compile(self.pattern)
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise UsageError(
                f"'{excerpt(self.name)}' is not a valid regular expression ({excerpt(str(error))}). "
                "Correct it, or use include=TEXT for plain text."
            ) from None

    @property
    def name(self) -> str:
        return f"regex={self.pattern}"

    @property
    def instruction(self) -> str:
        return f"Match the regular expression {self.pattern}"

    def test(self, text: str) -> Result:
        # Unlike `re`, this engine can give up on a pattern that backtracks without end.
        import regex

        try:
            found = regex.search(self.pattern, text.strip(), timeout=_REGEX_SECONDS)
        except TimeoutError:
            return Result(1, f"no match for {self.pattern} was found in {_REGEX_SECONDS} seconds")
        return (
            Result(0, f"it matches {self.pattern}") if found else Result(1, f"nothing matches {self.pattern}")
        )


def load_json(text: str) -> Any:
    """Returns the value of a text that is all JSON, bare or in one fence. Raises ValueError."""
    text = text.lstrip("\ufeff").strip()
    if fenced := re.fullmatch(r"(`{3,}+|~{3,}+)(?:json[c5]?)?(.*)\1", text, re.S | re.I):
        text = fenced[2].strip()
    try:
        return json.loads(text, parse_constant=_reject_constant)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _reject_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


@dataclass(frozen=True)
class Json(Rule):
    @property
    def name(self) -> str:
        return "json"

    @property
    def instruction(self) -> str:
        return "Write valid JSON and nothing else."

    def test(self, text: str) -> Result:
        try:
            value = load_json(text)
        except ValueError as error:
            return Result(1, f"it is not valid JSON: {error}")
        return self._test_value(value)

    def _test_value(self, value: Any) -> Result:
        """Tests a value that has been parsed as JSON."""
        return Result(0, "it is valid JSON")


@dataclass(frozen=True)
class JsonSchema(Json):
    schema: str
    number: int = 1
    """This tells the schemas of one task apart."""

    def __post_init__(self) -> None:
        _validator(self.schema)

    @property
    def name(self) -> str:
        return "json-schema" if self.number == 1 else f"json-schema-{self.number}"

    @property
    def instruction(self) -> str:
        schema = json.dumps(load_json(self.schema), ensure_ascii=False)
        return f"Write only JSON that fits this JSON Schema: {schema}"

    def _test_value(self, value: Any) -> Result:
        """Tests a value that has been parsed as JSON."""
        from referencing.exceptions import Unresolvable

        try:
            errors = list(islice(_validator(self.schema).iter_errors(value), 100))
        except TimeoutError:
            return Result(1, f"a pattern of the schema found no match in {_REGEX_SECONDS} seconds")
        except (RecursionError, OverflowError, Unresolvable) as error:
            return Result(1, f"the schema could not be applied to it: {excerpt(str(error))}")
        if not errors:
            return Result(0, "it fits the schema", 0)
        listed = "; ".join(f"{error.json_path}: {excerpt(error.message, 160)}" for error in errors[:5])
        more = f"; and {len(errors) - 5} more" if len(errors) > 5 else ""
        return Result(distance(len(errors), 0, 0), f"it does not fit the schema: {listed}{more}", len(errors))


@lru_cache(maxsize=32)
def _validator(source: str) -> Any:
    """Builds a validator for a JSON Schema that fetches nothing. Raises UsageError if the schema is bad."""
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import extend, validator_for
    from referencing import Registry

    try:
        schema = load_json(source)
        if not isinstance(schema, dict | bool) or not isinstance(_dialect(schema), str):
            raise ValueError("it must be an object, and its $schema a string")
        kind: Any = validator_for(schema, default=Draft202012Validator)
        kind.check_schema(schema)
    except (ValueError, SchemaError, RecursionError) as error:
        cause = excerpt(getattr(error, "message", str(error)), 120)
        raise UsageError(f"json-schema is not a valid JSON Schema ({cause}). Correct the schema.") from None
    if reference := next(_dangling_references(schema), None):
        raise UsageError(
            f"json-schema refers to '{excerpt(reference)}', which is not in it, and nothing is fetched. "
            "Put that definition under $defs."
        )
    kind = extend(kind, {"pattern": _timed_pattern})  # type: ignore[no-untyped-call]
    if isinstance(schema, dict):
        # A reference to a root that names its dialect would bring the stock validator back.
        schema.pop("$schema", None)
    # Without a registry of its own, jsonschema fetches whatever address a $ref names.
    return kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)


def _timed_pattern(validator: Any, pattern: str, instance: object, schema: object) -> Iterator[Exception]:
    """Stands in for jsonschema's `pattern` keyword, with a time limit on the match."""
    import regex
    from jsonschema import ValidationError

    if isinstance(instance, str) and not regex.search(pattern, instance, timeout=_REGEX_SECONDS):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _dialect(schema: dict[str, Any] | bool) -> object:
    return schema.get("$schema", "") if isinstance(schema, dict) else ""


def _dangling_references(schema: Any) -> Iterator[str]:
    """Yields each `$ref` of a schema that cannot be resolved within it."""
    from referencing import Registry, Resource
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    root = Resource.from_contents(schema, default_specification=DRAFT202012)
    pending = [(root, Registry[Any]().resolver_with_root(root))]
    while pending:
        resource, resolver = pending.pop()
        if not isinstance(resource.contents, dict):
            continue
        reference = resource.contents.get("$ref")
        # The standard's own schemas ship with the validator.
        if isinstance(reference, str) and "//json-schema.org/" not in reference:
            try:
                resolver.lookup(reference)
            except (Unresolvable, ValueError):
                yield reference
        parts = (part for part in resource.subresources() if isinstance(part.contents, dict))
        pending += [(part, resolver.in_subresource(part)) for part in parts]

"""A JSON Schema as a grammar that holds a small model to short, compact JSON."""

from typing import Any

# Prose runs to over four characters a token. The margin is for code, numbers and other scripts.
_CHARACTERS_A_TOKEN = 3
_MOST_ITEMS = 8
_SHORTEST_STRING, _USEFUL_STRING, _LONGEST_STRING = 16, 160, 600
_DEEPEST = 8
# Left free, a small model indents its JSON, and may write blank lines until its tokens run out.
# A space after a separator costs nothing, being part of the next token.
_COMPACT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ", "lenient": True}

Schema = dict[str, Any]


def grammar_for(schema: Schema) -> str:
    """Returns a schema as an llguidance grammar. llama.cpp does without one that it cannot express."""
    from xllamacpp import json_schema_to_grammar

    return str(json_schema_to_grammar({**schema, "x-guidance": _COMPACT}))


def bounded_schema(schema: Schema, tokens: int) -> Schema:
    """Returns the schema with the longest strings and arrays that still let a reply end within `tokens`."""
    for items in range(_MOST_ITEMS, 0, -1):
        empty, unit = (_longest(trial, trial) for trial in (_limited(schema, items, n) for n in (0, 1)))
        length = int((tokens * _CHARACTERS_A_TOKEN - empty) / max(unit - empty, 1))
        if length >= _USEFUL_STRING:
            break
    result: Schema = _limited(schema, items, min(max(length, _SHORTEST_STRING), _LONGEST_STRING))
    return result


def _limited(node: Any, items: int, length: int) -> Any:
    """Returns the schema with each array limited to `items`, and each string to `length` characters."""
    if isinstance(node, list):
        return [_limited(part, items, length) for part in node]
    if not isinstance(node, dict):
        return node
    if isinstance(node.get("enum"), list) or "const" in node:
        return node
    node = {key: _limited(value, items, length) for key, value in node.items()}
    if _has_type(node, "string") and not {"pattern", "format", "minLength"} & node.keys():
        node["maxLength"] = min(node.get("maxLength", length), length)
        # Past a third of its length a string ends with its sentence, so few are cut in mid-word.
        node["pattern"] = rf"^[\s\S]{{0,{length // 3}}}([^.]|\.[a-z0-9_,)])*\.?$"
    if _has_type(node, "array"):
        node["maxItems"] = max(min(node.get("maxItems", items), items), node.get("minItems", 0))
    if _has_type(node, "object") and "properties" in node:
        node.setdefault("additionalProperties", False)
    return node


def _longest(node: Any, root: Schema, depth: int = 0) -> int:
    """Estimates how many characters the longest value of a limited schema has."""
    if not isinstance(node, dict) or depth > _DEEPEST:
        return 0

    def longest(part: Any) -> int:
        return _longest(part, root, depth + 1)

    if "$ref" in node:
        return longest(root.get("$defs", {}).get(node["$ref"].rpartition("/")[2]))
    return int(
        4
        + node.get("maxLength", 0)
        + node.get("maxItems", 0) * longest(node.get("items"))
        + sum(len(key) + 6 + longest(part) for key, part in node.get("properties", {}).items())
        + max(map(longest, node.get("anyOf") or node.get("oneOf") or ()), default=0)
        + max((len(str(value)) for value in node.get("enum", ())), default=0)
    )


def _has_type(node: Schema, kind: str) -> bool:
    declared = node.get("type")
    return declared == kind or (isinstance(declared, list) and kind in declared)

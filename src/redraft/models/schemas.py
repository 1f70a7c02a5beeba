"""Fits a reply's JSON Schema to what hosted services accept."""

from typing import Any

Schema = dict[str, Any]

_BOUNDS = ("minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum")
# Strict mode refuses these keywords.
_NEVER_STRICT = {"oneOf", "allOf", "not", "prefixItems", "patternProperties", "uniqueItems"}


def unbounded(schema: Any) -> Any:
    """Returns the schema without its bounds. A bound is a number, unlike a property of the same name."""
    if isinstance(schema, list):
        return list(map(unbounded, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        key: unbounded(value)
        for key, value in schema.items()
        if key not in _BOUNDS or not isinstance(value, int | float)
    }


def as_format(name: str, schema: Schema) -> Schema:
    """Returns the `json_schema` of a request: strict, if every value that it allows can be said so."""
    if schema.get("type") != "object" or not _can_be_strict(schema):
        return {"name": name, "strict": False, "schema": schema}
    return {"name": name, "strict": True, "schema": _closed(schema)}


def _can_be_strict(node: Schema) -> bool:
    """Says whether OpenAI's strict mode can express this schema."""
    if _NEVER_STRICT & node.keys() or not {"type", "$ref", "anyOf", "enum", "const"} & node.keys():
        return False
    if node.get("type") == "object" and ("properties" not in node or node.get("additionalProperties")):
        return False
    parts = [*node.get("properties", {}).values(), *node.get("$defs", {}).values(), *node.get("anyOf", ())]
    if "items" in node:
        parts.append(node["items"])
    return all(isinstance(part, dict) and _can_be_strict(part) for part in parts)


def _closed(node: Schema) -> Schema:
    """Rewrites a schema for strict mode: all fields required, no others, no default, a bare `$ref`."""
    if "$ref" in node:
        return {"$ref": node["$ref"]}
    closed = {key: value for key, value in node.items() if key != "default"}
    for key in {"properties", "$defs"} & node.keys():
        closed[key] = {name: _closed(part) for name, part in node[key].items()}
    if "anyOf" in node:
        closed["anyOf"] = [_closed(part) for part in node["anyOf"]]
    if "items" in node:
        closed["items"] = _closed(node["items"])
    if "properties" in node:
        closed |= {"required": list(node["properties"]), "additionalProperties": False}
    return closed

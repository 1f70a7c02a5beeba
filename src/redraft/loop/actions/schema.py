"""Builds the pieces of a reply's JSON Schema. Reasons go before conclusions, so that they are
written first.
"""

from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
YES_NO: Schema = {"type": "boolean"}


def fields(**named: Schema) -> Schema:
    """Returns the schema of an object that has just these fields, all required."""
    return {"type": "object", "properties": named, "required": list(named), "additionalProperties": False}


def list_of(item: Schema, most: int = 0, least: int = 0) -> Schema:
    """Returns the schema of a list of such items. A bound of 0 is no bound."""
    bounds = {name: bound for name, bound in (("maxItems", most), ("minItems", least)) if bound}
    return {"type": "array", "items": item, **bounds}


def one_of(*values: str) -> Schema:
    return {"type": "string", "enum": list(values)}

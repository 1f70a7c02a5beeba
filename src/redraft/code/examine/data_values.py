"""Finds the values that an edit changes in a file of settings or data."""

import configparser
import json
import tomllib
from collections.abc import Iterator
from typing import Any

from redraft.text.python.values import show

_LONGEST = 1_000_000


def changed_values(path: str, old: str, new: str) -> dict[str, str]:
    """Gives a clause for each key whose value is another, or is gone. Layout and new keys do not count."""
    try:
        before, after = (dict(_leaves(_parsed(path, text), "")) for text in (old, new))
    except (ValueError, RecursionError, configparser.Error):
        return {}
    return {
        key: f"{key} was {show(value, 60)} and is {f'now {show(after[key], 60)}' if key in after else 'gone'}"
        for key, value in before.items()
        if key and (key not in after or repr(after[key]) != repr(value))
    }


def _parsed(path: str, text: str) -> Any:
    if len(text) > _LONGEST:
        return None
    if path.endswith(".json"):
        return json.loads(text)
    if path.endswith(".toml"):
        return tomllib.loads(text)
    if path.endswith((".ini", ".cfg")):
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(text)
        return {name: dict(section) for name, section in parser.items()}
    if path.endswith((".yaml", ".yml")):
        return _yaml(text)
    return None


def _yaml(text: str) -> Any:
    import yaml

    try:
        # A few aliases can stand for billions of values.
        return None if text.count("*") > 20 else yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError from error


def _leaves(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield key, value
        return
    for name, inner in value.items():
        yield from _leaves(inner, f"{key}.{name}" if key else str(name))

"""The built-in recipes, and the loader for them and for users' own."""

import os
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, cast, get_args

from redraft.brief.rules.parsing import parse_rule
from redraft.core import templates
from redraft.core.errors import UsageError, did_you_mean
from redraft.core.task import ROLES, Measure, Recipe, Role
from redraft.files.reading.document import read_document, shown

FORMAT = 1
BUILT_IN = ("report", "code", "summary", "creative", "text")

_KEYS = ("format", "description", "kind", "require", "measure", "rubric", "scores", "prompts")
_MEASURES = {"prose": ("grounding", "coverage"), "code": ("behaviour", "speed", "lint")}


def load(recipe: str | os.PathLike[str], *, files: bool = True) -> Recipe:
    """A built-in recipe by its name, or else, if `files` allows, the recipe in a TOML file."""
    if not isinstance(recipe, str | os.PathLike):
        raise UsageError(f"recipe must be a name or a path, not {type(recipe).__name__}.")
    if recipe in BUILT_IN:
        return _built_in(recipe)
    path = Path(recipe)
    if not files or not (isinstance(recipe, os.PathLike) or path.suffix or os.path.isfile(path)):
        raise UsageError(
            f"There is no recipe '{shown(path)[:80]}'.{did_you_mean(str(recipe)[:80], BUILT_IN)} "
            f"Use one of {', '.join(BUILT_IN)}{', or the path of a TOML file' if files else ''}."
        )
    text = read_document(path, convert=False).text
    try:
        return _checked(_parse(path.stem, tomllib.loads(text)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{shown(path)} is not valid TOML: {error}. Correct it there.") from None
    except UsageError as error:
        raise UsageError(f"{shown(path)}: {error}") from None


def toml_of(name: str) -> str:
    """The text of a built-in recipe."""
    return (Path(__file__).parent / f"{load(name, files=False).name}.toml").read_text(encoding="utf-8")


def with_prompts(recipe: Recipe, prompts: object) -> Recipe:
    """The recipe with some roles' prompts replaced."""
    overrides = _prompts(prompts)
    for role, prompt in overrides.items():
        templates.validate(prompt, f"prompts.{role}")
    merged = {**recipe.prompts, **overrides}
    edited = (
        role for role in ROLES if all(merged[role] != _built_in(name).prompts[role] for name in BUILT_IN)
    )
    return recipe._with(prompts=merged, edited=tuple(edited))


@cache
def _built_in(name: str) -> Recipe:
    data = tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))
    return Recipe(name=name, **data)


def _parse(name: str, data: dict[str, Any]) -> Recipe:
    """A key that is left out has its value from the `text` recipe, or from `code` for that kind."""
    if data.get("format", FORMAT) != FORMAT:
        newer = isinstance(data["format"], int) and data["format"] > FORMAT
        remedy = "Upgrade redraft." if newer else f"Write format = {FORMAT}."
        raise UsageError(f"format is {data['format']!r}, and this redraft reads format {FORMAT}. {remedy}")
    for key in data:
        if key not in _KEYS:
            hint = " It belongs under [prompts]." if key in ROLES else did_you_mean(key, _KEYS)
            raise UsageError(f"the key '{key}' is unknown.{hint} The keys are {', '.join(_KEYS)}.")
    kind = data.get("kind", "prose")
    if kind not in ("prose", "code"):
        raise UsageError(f'kind is {kind!r}. Make it "prose" or "code".')
    if not isinstance(description := data.get("description", ""), str):
        raise UsageError("description must be text in quotes.")
    lists = {
        key: _strings(key, data[key]) for key in ("require", "measure", "rubric", "scores") if key in data
    }
    base = _built_in("code" if kind == "code" else "text")
    return with_prompts(base, data.get("prompts", {}))._with(name=name, description=description, **lists)


def _checked(recipe: Recipe) -> Recipe:
    for rule in recipe.require:
        try:
            parse_rule(rule)
        except UsageError as error:
            raise UsageError(f"require: {error}") from None
    allowed = _MEASURES[recipe.kind]
    for measure in recipe.measure:
        if measure not in allowed:
            hint = "" if measure in get_args(Measure) else did_you_mean(measure, allowed)
            raise UsageError(
                f"measure has '{measure}'.{hint} For {recipe.kind} it may hold {', '.join(allowed)}."
            )
    if not recipe.scores:
        raise UsageError('scores is empty. Name at least one criterion, such as ["clarity"].')
    return recipe


def _strings(key: str, value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) and item.strip() for item in value):
        raise UsageError(f'{key} must be a list of texts, such as {key} = ["one", "two"].')
    return tuple(dict.fromkeys(value))


def _prompts(prompts: object) -> Mapping[Role, str]:
    if not isinstance(prompts, Mapping):
        raise UsageError(f"prompts must map roles to their prompts. The roles are {', '.join(ROLES)}.")
    for role in prompts:
        if role not in ROLES:
            hint = " Move it above [prompts]." if role in _KEYS else did_you_mean(str(role), ROLES)
            raise UsageError(f"prompts.{role} is not a role.{hint} The roles are {', '.join(ROLES)}.")
    return cast(Mapping[Role, str], prompts)

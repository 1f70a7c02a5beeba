"""Tasks for the tests of the prose checks."""

from typing import Any

from redraft.brief.request import intent_of
from redraft.core.task import Document, Recipe, Task


def prose_task(
    request: str = "", *, name: str = "text", defaults: tuple[str, ...] = (), draft: str = "", **fields: Any
) -> Task:
    recipe = Recipe(
        name=name, prompts={}, require=defaults, measure=() if name == "creative" else ("grounding",)
    )
    return Task(request=request, recipe=recipe, draft=Document(text=draft) if draft else None, **fields)


def inferred(request: str) -> set[str]:
    """The rules read from a request, spelled as after `--require`."""
    return {str(rule) for rule in intent_of(prose_task(request)).rules}

"""All that a client may ask for. What is not named here never reaches a run."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from redraft.api.follow_up import task_after
from redraft.brief.rules.formats import JsonSchema, load_json
from redraft.brief.rules.parsing import parse_rule
from redraft.core.record import Run
from redraft.core.task import Settings, Task
from redraft.files.reading.document import from_text
from redraft.frontends.server import limits
from redraft.frontends.server.error_responses import ApiError, invalid
from redraft.runs.options import settings_from
from redraft.runs.tasks import several, task_from

Texts = Annotated[list[str], Field(max_length=limits.MOST_ITEMS, fail_fast=True), BeforeValidator(several)]
Shape = TypeVar("Shape", bound=BaseModel)

# Whatever else a saved task holds, now or in a later release, may name a file or a command.
_HARMLESS = (
    *("request", "recipe", "language", "draft", "function", "guide", "conversation"),
    *("sources", "tests", "require", "bench", "infer", "earlier"),
)


class StrictBody(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Material(StrictBody):
    """Text is always the text itself, never the name of a file."""

    parent: str | None = None
    """This is the id of the run to follow up."""
    draft: str | None = None
    guide: str | None = None
    source: Texts = Field(default_factory=list)
    tests: Texts = Field(default_factory=list)
    require: Texts = Field(default_factory=list)
    prompts: dict[str, str] | None = None
    rounds: int | None = Field(default=None, ge=0)


@dataclass(frozen=True, slots=True)
class RunRequest:
    request: str
    recipe: str
    material: Material
    conversation: str = ""
    temperature: float | None = None
    seed: int | None = None
    max_tokens: int | None = None
    warnings: tuple[str, ...] = ()
    draft_name: str = ""
    """This name is made up, to give the language of the draft."""
    again: str | None = None
    """This is the id of the run that this one repeats, whose first draft it takes over."""

    def task(self, parent: Run | None = None) -> Task:
        """Makes the task that the client asks for, refusing any that could cost the server too much."""
        options = self.material.model_dump(include=set(Material.model_fields) - {"parent"})
        if not (self.material.draft or "").strip():
            # A form's empty field means no draft. As one, it would make any text "better".
            options["draft"] = None
        elif self.draft_name:
            options["draft"] = from_text(options["draft"], "draft")._with(name=self.draft_name)
        if parent:
            task = task_after(parent, self.request, options, files=False)
        else:
            task = task_from(self.request, {**options, "recipe": self.recipe}, files=False)
        for rule in task.require:
            _refuse_unbounded(rule)
        _refuse_long_code(task)
        _refuse_swelling(task, self.material.prompts or {})
        return task._with(
            conversation=from_text(self.conversation, "The conversation").text or task.conversation
        )

    def settings(self, operators: Settings) -> Settings:
        """Returns the operator's settings with the client's wishes, which may lower a limit
        but not raise it.
        """
        rounds = self.material.rounds
        if rounds is not None and rounds > operators.rounds:
            raise invalid(f"This server allows at most {operators.rounds} rounds. Ask for fewer.", "rounds")
        # Many clients send a huge limit to mean "none", so this one is lowered and not refused.
        most = min(filter(None, (self.max_tokens, operators.max_tokens)), default=None)
        wishes = {"rounds": rounds, "temperature": self.temperature, "seed": self.seed, "max_tokens": most}
        return settings_from(wishes, operators)


def within_bounds(run: Run) -> Run:
    """Returns a saved run without its files' paths, for a client. One with commands is refused."""
    task = run.task
    if task != Task(**{name: getattr(task, name) for name in _HARMLESS}):
        raise invalid(
            f"Run {run.id} has commands, checks or an interpreter of its own, which the server does not run. "
            f"Use redraft runs continue {run.id}, or redraft runs choose {run.id}, in a terminal.",
            "parent",
        )
    tests = tuple(test._with(path=None) for test in task.tests)
    return run._with(task=task._with(draft=task.draft and task.draft._with(path=None), tests=tests))


def read_object(body: bytes) -> dict[str, Any]:
    """Parses a body as a JSON object, without its null fields. Deep nesting and bad text are refused."""
    try:
        data = from_json(body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
    except ValueError as error:
        raise ApiError(400, "invalid_json", f"The body is not valid JSON ({error}). Correct it.") from None
    if not isinstance(data, dict):
        raise ApiError(400, "invalid_json", "The body must be a JSON object. Put its fields between { and }.")
    return {name: value for name, value in data.items() if value is not None}


def validated(shape: type[Shape], data: dict[str, Any]) -> Shape:
    """Validates data as this model, and turns the first error into one for the client."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
    param = ".".join(map(str, first["loc"]))[:80]
    if first["type"] == "extra_forbidden":
        remedy = "Files, commands, models, keys and limits are set by whoever runs the server."
        raise ApiError(
            400, "unknown_parameter", f"There is no field '{param}'. Leave it out. {remedy}", param
        )
    cause = "Input should be an object" if first["type"] == "model_type" else first["msg"]
    raise invalid(f"{param}: {cause.removeprefix('Value error, ')}.", param)


def _refuse_long_code(task: Task) -> None:
    size = len(task.request) + sum(len(file.text) for file in (task.draft, *task.tests) if file)
    if task.language == "python" and size > limits.MOST_CODE:
        limit = (
            f"The request, draft and tests of Python code may have {limits.MOST_CODE:,} characters in all."
        )
        raise ApiError(413, "request_too_large", f"{limit} Send a part, or use the command line.")


def _refuse_swelling(task: Task, prompts: dict[str, str]) -> None:
    """Refuses a prompt that inserts a long text so often that it would get round the limit on the body."""
    longest = max(len(task.request), len(task.draft.text if task.draft else ""), 1)
    most = min(limits.MOST_VARIABLES, limits.MOST_BODY_BYTES // longest)
    for role in (role for role, prompt in prompts.items() if prompt.count("{{") > most):
        raise invalid(
            f"prompts.{role} inserts too much text. Use {{{{ … }}}} at most {most} times.", "prompts"
        )


def _refuse_unbounded(typed: str) -> None:
    """Refuses a rule whose pattern could take unlimited time inside one native call."""
    if re.sub("[^a-z]", "", typed.partition("=")[0].lower()).startswith("reg"):
        # Counted before the rule is parsed, as compiling it writes every repeat out.
        repeats = 1
        for count in re.findall(r"\{([0-9]{1,12})", "".join(typed.split())):
            repeats *= max(int(count), 1)
            if repeats > limits.MOST_REPEATS:
                raise invalid("A regex= rule repeats too much. Use smaller counts in its braces.", "require")
    rule = parse_rule(typed)
    if isinstance(rule, JsonSchema) and any(_patterns(load_json(rule.schema))):
        raise invalid(
            "A JSON Schema may not use pattern or patternProperties here, as matching them cannot be timed "
            "out. Leave them out, or add a regex= rule.",
            "require",
        )


def _patterns(schema: object) -> Iterator[bool]:
    """Yields, for each object in a JSON Schema, whether it has a regular expression."""
    pending = [schema]
    while pending:
        part = pending.pop()
        if isinstance(part, dict):
            yield isinstance(part.get("pattern"), str) or "patternProperties" in part
            pending += part.values()
        elif isinstance(part, list):
            pending += part

"""The required check behind `schema=`: a version must validate as the user's pydantic class."""

import json

from pydantic import BaseModel, PydanticUserError, ValidationError

from redraft.core.check import Check
from redraft.core.errors import UsageError
from redraft.core.evidence import Finding
from redraft.core.protocols import Report, Subject
from redraft.core.task import Brief, Task
from redraft.runs.checks.custom import run_function

_MOST_ERRORS_SHOWN = 10


def json_schema_of(schema: object) -> str | None:
    """Returns the class's JSON Schema as text, which a record can store."""
    if schema is None:
        return None
    if not (isinstance(schema, type) and issubclass(schema, BaseModel)):
        raise UsageError(
            f"schema takes a subclass of pydantic.BaseModel, not {schema!r:.80}. "
            "A plain JSON Schema goes in require='json-schema=...'."
        )
    try:
        return json.dumps(schema.model_json_schema(), ensure_ascii=False)
    except PydanticUserError as error:
        cause = error.message.partition("\n")[0].rstrip(".")
        raise UsageError(
            f"{schema.__name__} has no JSON Schema: {cause}. Use fields that JSON can hold."
        ) from None


class FitsSchema(Check):
    """Runs the class's own validation, so its validators count as well as its types."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        if task.reply_class is None:
            raise UsageError(
                "A record cannot hold this run's pydantic class. "
                "Go on with it from Python, passing the same schema=."
            )
        self._reply_class = task.reply_class
        self.brief = Brief(requirements=(f"The JSON must fit this JSON Schema: {task.reply_schema}",))

    async def check(self, subject: Subject) -> Report:
        def schema(text: str) -> Finding:
            return _validated(self._reply_class, text)

        return Report(tuple(await run_function(schema, subject.text)))


def _validated(reply_class: type[BaseModel], text: str) -> Finding:
    """Validates a text as JSON for a pydantic class, and returns a finding that lists its errors."""
    try:
        reply_class.model_validate_json(text)
    except ValidationError as error:
        errors = error.errors()
    else:
        return Finding(status="pass", detail=f"it is a valid {reply_class.__name__}")
    told = [
        f"{'.'.join(map(str, each['loc'])) or 'the whole'}: {each['msg']}"
        for each in errors[:_MOST_ERRORS_SHOWN]
    ]
    if len(errors) > len(told):
        told.append(f"and {len(errors) - len(told)} more")
    # Fewer errors are nearer to passing, and text that is not JSON at all is furthest.
    is_json = errors[0]["type"] != "json_invalid"
    return Finding(
        status="fail",
        shortfall=len(errors) / (len(errors) + 1) if is_json else 1,
        detail=f"it is not a valid {reply_class.__name__}: {'; '.join(told)}",
    )

"""A structured answer."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from redraft.core.replies.results import Unreadable
from redraft.core.replies.tags import drop_reasoning

T = TypeVar("T", bound=BaseModel)


def read_json(reply: str, shape: type[T]) -> T:
    text = drop_reasoning(reply)
    try:
        return shape.model_validate_json(text[text.find("{") : text.rfind("}") + 1], strict=True)
    except ValidationError as error:
        raise Unreadable(error.errors()[0]["msg"]) from None

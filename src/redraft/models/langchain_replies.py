"""LangChain's messages and exceptions, in the shapes that an OpenAI-compatible server would have sent."""

from collections import Counter
from typing import Any

from redraft.models.body import as_dict, text_of

Json = dict[str, Any]

_REASON_FIELDS = ("finish_reason", "stop_reason", "done_reason", "stopReason", "status")
_STATUS_OF_CLASS = {
    "ModelAuthenticationError": 401,
    "ModelPermissionDeniedError": 403,
    "ModelNotFoundError": 404,
    "ContextOverflowError": 413,
    "ModelRateLimitError": 429,
    "ModelRefusalError": 451,
}
# The transport tells these apart better than their text does.
_NETWORK = {"APIConnectionError", "TransportError", "ConnectionError", "TimeoutError"}


class ReplyConverter:
    """Reads one reply. In a stream, usage and the finish reason may come anywhere, and are passed on last."""

    def __init__(self, *, openai: bool, limit: int | None) -> None:
        self._openai, self._limit = openai, limit
        self._token_counts = Counter[str]()
        self._finish_reason: str | None = None

    def whole(self, message: Any) -> Json:
        """Returns a LangChain message as a chat completion."""
        metadata, reason = _metadata(message), _finish_reason(message)
        if self._openai and reason is None and "token_usage" not in metadata:
            reason = "aborted"  # LangChain streamed it after all, and the stream broke off.
        said = {"role": "assistant", "content": _text(message), "refusal": _refusal(message)}
        return {
            "id": metadata.get("id"),
            "model": metadata.get("model_name"),
            "choices": [{"index": 0, "message": said, "finish_reason": reason}],
            "usage": as_dict(metadata.get("token_usage")) | _token_counts(message),
        }

    def piece(self, chunk: Any) -> Json:
        """Returns a chunk of a LangChain stream as a completion's chunk, and notes its usage and finish
        reason.
        """
        self._finish_reason = _finish_reason(chunk) or self._finish_reason
        counts = _token_counts(chunk)
        if counts and self._openai:
            # These are running totals, where LangChain's own convention is increments.
            self._token_counts.clear()
        self._token_counts.update(counts)
        delta = {"content": _text(chunk), "refusal": _refusal(chunk)}
        if not delta["content"]:
            # Unseen reasoning is progress too, and must not look like a stall.
            delta["reasoning"] = " " if getattr(chunk, "content", None) or _extras(chunk) else ""
        return {"choices": [{"index": 0, "delta": delta}]}

    def end(self) -> Json:
        """Returns the last chunk of a stream, with the finish reason and the usage."""
        reason = self._finish_reason
        # Many models never give a reason; from an OpenAI-compatible server, none means a broken stream.
        if reason is None and not self._openai:
            reason = (
                "length" if self._limit and self._token_counts["output_tokens"] >= self._limit else "stop"
            )
        return {
            "choices": [{"index": 0, "delta": {}, "finish_reason": reason}],
            "usage": dict(self._token_counts),
        }

    def failure(self, error: Exception) -> Json:
        """Returns an error body for the exception. One that the transport understands is raised again."""
        classes = {kind.__name__ for kind in type(error).__mro__}
        status = getattr(getattr(error, "response", None), "status_code", None)
        if classes & _NETWORK or (isinstance(status, int) and status >= 300):
            raise error
        for body in (getattr(error, "body", None), *error.args[:1]):
            if body and isinstance(body, dict):
                return {"error": body.get("error") or body}
        codes = [getattr(error, "status_code", None), getattr(error, "code", None)]
        codes += [status for name, status in _STATUS_OF_CLASS.items() if name in classes]
        code = next((int(code) for code in codes if isinstance(code, int) and 400 <= code < 600), None)
        details: Json = {"message": f"{type(error).__name__}: {error}", "code": code}
        if isinstance(error, TypeError) and "unexpected keyword" in str(error):
            details["type"] = "unsupported_parameter"
        elif code is None:
            # These are what a garbled or empty response comes to.
            garbled = self._openai and isinstance(error, ValueError | KeyError | TypeError)
            details["availability"] = {"retryable": garbled or getattr(error, "is_retryable", False) is True}
        return {"error": details}


def _metadata(message: Any) -> Json:
    return as_dict(getattr(message, "response_metadata", None))


def _extras(message: Any) -> Json:
    return as_dict(getattr(message, "additional_kwargs", None))


def _text(message: Any) -> str:
    return text_of(getattr(message, "content", message))


def _refusal(message: Any) -> str | None:
    """Returns the words with which a LangChain message refuses, if it does."""
    content = getattr(message, "content", None)
    blocks = [as_dict(block) for block in content] if isinstance(content, list) else []
    holders = (_extras(message), *blocks, *(as_dict(block.get("value")) for block in blocks))
    return next((str(holder["refusal"]) for holder in holders if holder.get("refusal")), None)


def _finish_reason(message: Any) -> str | None:
    metadata = _metadata(message)
    if metadata.get("normalized_finish_reason") in ("length", "refusal", "content_filter", "error"):
        return str(metadata["normalized_finish_reason"])
    reasons = (as_dict(metadata.get("incomplete_details")).get("reason"), *map(metadata.get, _REASON_FIELDS))
    return next((str(getattr(reason, "name", reason)) for reason in reasons if reason), None)


def _token_counts(message: Any) -> dict[str, int]:
    usage = as_dict(getattr(message, "usage_metadata", None))
    counts = {
        "input_tokens": usage.get("input_tokens"),
        "output_tokens": usage.get("output_tokens"),
        "cached_tokens": as_dict(usage.get("input_token_details")).get("cache_read"),
        "reasoning_tokens": as_dict(usage.get("output_token_details")).get("reasoning"),
    }
    return {name: count for name, count in counts.items() if isinstance(count, int)}

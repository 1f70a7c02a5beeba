"""Every failure, in the shape of OpenAI's errors."""

import logging
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from redraft.core.errors import ModelError, UsageError
from redraft.files.secrets.masking import redact
from redraft.report.safe import one_line

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


class ApiError(Exception):
    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(one_line(redact(message), 1000))
        self.status, self.code, self.param = status, code, param and one_line(param, 80)

    @property
    def body(self) -> dict[str, Any]:
        kind = "server_error" if self.status >= 500 else _TYPES.get(self.status, "invalid_request_error")
        return {"error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}}

    def response(self) -> JSONResponse:
        # The loop has retried already, and each retry by the client's SDK would pay for a whole new run.
        headers = {"X-Should-Retry": "false"} if self.status >= 500 else _HEADERS.get(self.status)
        return JSONResponse(self.body, self.status, headers)


def invalid(message: str, param: str | None = None) -> ApiError:
    return ApiError(400, "invalid_request", message, param)


def api_error_for(error: Exception) -> ApiError:
    """Returns the HTTP error that stands for any exception. An unexpected one is logged."""
    if isinstance(error, ApiError):
        return error
    if isinstance(error, UsageError):
        return invalid(str(error))
    if isinstance(error, ModelError) and error.kind == "overflow":
        return ApiError(400, "context_length_exceeded", str(error), "messages")
    if isinstance(error, ModelError):
        return ApiError(502, f"upstream_{error.kind}", str(error))
    if isinstance(error, HTTPException):
        routes = "The API is GET /v1/models and POST /v1/chat/completions."
        return ApiError(error.status_code, "unknown_route", f"{error.detail}. {routes}")
    refusal = ApiError(500, "internal", f"The server met an unexpected {type(error).__name__}: {error}")
    logging.getLogger(__name__).error("redraft: %s", refusal)
    return refusal

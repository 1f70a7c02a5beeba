"""Reads a service's error, whatever its shape, and says what kind of fault it is and what to do."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from redraft.core.calls import Fault, FaultKind
from redraft.models.body import as_dict, choice_of, parse
from redraft.models.providers import Endpoint
from redraft.models.sanitize import scrub
from redraft.models.usage import amount

MORE_OUTPUT = "Raise --max-tokens or the budget, or lower --reasoning-effort."

_MAX_READ = 4000
_MAX_SHOWN = 300

_NO_CREDIT_CODE = (
    r"insufficient_(quota|credit|balance|funds)|credit_balance|spend_limit|billing_|payment_req"
    r"|budget_exceeded|openrouter_(guardrail_budget|workspace_budget|key_limit)"
)
_NO_CREDIT = (
    r"credit balance|insufficient[ _](quota|credits?|balance|funds)|out of credits"
    r"|(key|budget|spend(ing)?) limit (exceeded|reached)"
)
# OpenRouter sets credit aside for the calls in progress, and frees it as they end.
_CREDIT_SET_ASIDE = r"in_flight_budget_exhausted|openrouter_in_flight_budget"
_OUTPUT_USED_UP = r"could not finish the message because|output limit was reached"
_BAD_KEY = (
    r"invalid[ _](x-)?api[ _-]key|incorrect api key|api[ _]key[ _](not valid|invalid|expired)|valid api key"
)
_FILTERED = r"content[ _](filter|policy|management)|moderation|flagged|responsibleai|prohibited_content"
_OVERFLOW = (
    r"context[ _](length|window|size|limit)|(prompt|input) (is )?too long|too many (input )?tokens"
    r"|input token count|maximum (model|prompt) length|max_model_len|reduce the length of the messages"
)
_WINDOW = (
    r"(?:context[ _](?:length|window|size)|(?:model|prompt) length|max_model_len|tokens allowed)"
    r"(?: is| of| only)*[ (:=]{1,3}(\d{3,9})|> (\d{3,9})"
)
_PROMPT_TOKENS = r"(\d{1,9}) (?:in the messages|input tokens|of text input|\+ \d)"
_STATUS_OF_CODE = (
    (r"rate_limit|resource_exhausted|too_many_requests", 429),
    (r"authentication|unauthenticated|unauthorized", 401),
    (r"permission", 403),
    (r"not_found", 404),
    (r"invalid_request|invalid_argument|bad_?request|unsupported_", 400),
)


@dataclass(frozen=True, slots=True)
class Complaint:
    status: int | None
    """This is the HTTP status, or the one named inside a 200 response; None if there was neither."""
    message: str
    codes: str
    """These are its type, code and status words, in lower case."""
    param: str
    window: int | None
    prompt_tokens: int | None
    retry_after: float | None
    retryable: bool | None

    def says(self, pattern: str) -> bool:
        return re.search(pattern, f"{self.codes} {self.message}", re.IGNORECASE) is not None


def error_in(completion: Any) -> Any:
    """Returns the error inside a response that claimed success, if there is one."""
    top = as_dict(completion)
    for error in (top.get("error"), choice_of(top).get("error")):
        # Some servers fill the field with nulls when nothing is wrong.
        if any(error.values()) if isinstance(error, dict) else error:
            return error
    is_bare_error = top.get("detail") or top.get("object") == "error" or isinstance(top.get("message"), str)
    return top if is_bare_error and not top.get("choices") else None


def read_complaint(body: Any, status: int | None, headers: Mapping[str, str]) -> Complaint:
    """Gathers the status, message, codes and hints from a service's error, whatever its shape."""
    error = error_in(body) or body
    details = as_dict(error)
    metadata = as_dict(details.get("metadata"))
    # OpenRouter passes the upstream service's own error on, as a string.
    upstream = metadata.get("raw")
    if isinstance(upstream, str):
        upstream = parse(upstream.encode(errors="replace"))
    upstream = error_in(upstream) or upstream
    inner = as_dict(upstream)
    message = ": ".join(dict.fromkeys(filter(None, (_wording(error), _wording(upstream)))))[:_MAX_READ]
    labels = [part.get(key) for part in (details, inner) for key in ("code", "type", "status", "status_code")]
    labels += [metadata.get(key) for key in ("error_type", "reason", "limit_source")]
    labels.append("moderation" if metadata.get("flagged_input") else None)
    codes = " ".join(str(label)[:80].lower() for label in labels if label)
    retryable = as_dict(details.get("availability")).get("retryable")
    if not isinstance(retryable, bool):
        retryable = {"true": True, "false": False}.get(headers.get("x-should-retry", ""))
    return Complaint(
        status=status or _status_named(codes),
        message=message,
        codes=codes,
        param=str(details.get("param") or inner.get("param") or ""),
        window=int(amount(details.get("n_ctx")) or 0) or _number(_WINDOW, message),
        prompt_tokens=int(amount(details.get("n_prompt_tokens")) or 0) or _number(_PROMPT_TOKENS, message),
        retry_after=_retry_after(headers, details),
        retryable=retryable,
    )


def kind_of(complaint: Complaint) -> FaultKind:
    """Returns the kind of fault that a service's error stands for, by its words and then by its status."""
    status = complaint.status
    if complaint.says(_CREDIT_SET_ASIDE):
        return "rate_limit"
    if status in (None, 400) and complaint.says(_OUTPUT_USED_UP):
        return "limit"
    if status == 402 or re.search(_NO_CREDIT_CODE, complaint.codes) or complaint.says(_NO_CREDIT):
        return "credit"
    if status == 401 or (status in (None, 400, 403) and complaint.says(_BAD_KEY)):
        return "auth"
    if status in (None, 400, 403, 422, 451) and complaint.says(_FILTERED):
        return "refused"
    if status == 413 or (status != 429 and complaint.says(_OVERFLOW)):
        return "overflow"
    return _kind_by_status(complaint)


def _kind_by_status(complaint: Complaint) -> FaultKind:
    """Returns the kind of a fault whose message says nothing that is known."""
    status = complaint.status
    if status == 403:
        return "auth"
    passing = status is None or status in (408, 409, 425, 429, 499) or (status >= 500 and status != 501)
    if not (passing if complaint.retryable is None else complaint.retryable):
        return "rejected"
    return "rate_limit" if status == 429 else "unavailable"


def explain(complaint: Complaint, endpoint: Endpoint, model: str) -> Fault:
    """Makes the fault for a service's error, with one line that names the cause and the remedy."""
    kind = kind_of(complaint)
    cause, remedy = {
        "auth": ("refused access", f"Check {endpoint.key_name}."),
        "credit": ("reports no credit left", "Check billing and spending limits, or choose another --model."),
        "limit": (f"says that {model} hit its output limit before answering", MORE_OUTPUT),
        "refused": ("filtered the request", "Reword it, or choose another --model."),
        "overflow": (f"cannot fit the prompt into {model}", "Shorten the input, or choose a larger model."),
        "rate_limit": ("is limiting the rate of requests", "Try again later, or with fewer at once."),
        "unavailable": ("failed", "Try again later, or choose another --model."),
        "rejected": ("rejected the request", _remedy(complaint, endpoint, model)),
    }[kind]
    facts = [f"HTTP {complaint.status}" if complaint.status else "", short_line(complaint.message)]
    detail = ": ".join(filter(None, facts)) or "no reason given"
    if (complaint.retry_after or 0) >= 1 and kind in ("rate_limit", "unavailable"):
        remedy = f"It asks for a wait of {complaint.retry_after:,.0f} s. {remedy}"
    return Fault(
        kind=kind,
        message=f"{endpoint.title} {cause} ({detail}). {remedy}",
        retry_after=complaint.retry_after,
        window=complaint.window if kind == "overflow" else None,
    )


def short_line(text: str) -> str:
    """Shortens a server's words to part of one line. Keys are masked first, or the cut could leave half."""
    words = "".join(char if char.isprintable() else " " for char in scrub(text)[:_MAX_READ]).split()
    line = " ".join(words).rstrip(".")
    return line if len(line) <= _MAX_SHOWN else line[:_MAX_SHOWN] + "..."


def page_title(text: str) -> str:
    """Returns an error page's title, or the text itself if it is not a page."""
    if not text.lstrip().startswith("<"):
        return text
    title = re.search(r"<(?:title|h1)[^<>]{0,200}>([^<]{1,200})", text[:20_000], re.IGNORECASE)
    return title[1] if title else "a web page"


def _remedy(complaint: Complaint, endpoint: Endpoint, model: str) -> str:
    """Words what to do about a rejected request, such as one for a model that does not exist."""
    status, provider = complaint.status or 0, endpoint.provider
    if 300 <= status < 400:
        return "It redirects elsewhere: use the address that it redirects to."
    if status not in (404, 405) and not complaint.says(
        r"model_not_found|valid model|(unknown|invalid) model"
    ):
        return "Check the model's name and the options."
    if provider is None:
        return (
            f"Check that it serves a model named '{model}', and that the base URL (usually .../v1) is right."
        )
    if provider.name == "ollama":
        return f"Run: ollama pull {model}"
    has_other = provider.default_model not in (None, model)
    instead = f", or use {provider.name}:{provider.default_model}" if has_other else ""
    return f"Check that '{model}' is spelled right and not retired{instead}."


def _wording(error: Any, depth: int = 4) -> str:
    """Finds the human-readable message in an error body of any shape."""
    if isinstance(error, str):
        return page_title(error)
    if not depth:
        return ""
    if isinstance(error, list):
        return "; ".join(filter(None, (_wording(item, depth - 1) for item in error[:10])))
    fields = as_dict(error)
    words = next(filter(None, map(fields.get, ("message", "detail", "msg", "errors", "title", "code"))), "")
    # A validation error names its field in `loc`, and quotes the whole request in `input`.
    place = ".".join(map(str, fields["loc"])) + ": " if isinstance(fields.get("loc"), list) else ""
    return place + _wording(words, depth - 1)


def _status_named(codes: str) -> int | None:
    """Returns the HTTP status that an error's codes state or imply."""
    named = (status for pattern, status in _STATUS_OF_CODE if re.search(pattern, codes))
    return _number(r"\b([45]\d\d)\b", codes) or next(named, None)


def _number(pattern: str, text: str) -> int | None:
    """Returns the number that the pattern finds in the text, ignoring thousands separators."""
    found = re.search(pattern, re.sub(r"(?<=\d),(?=\d{3})", "", text), re.IGNORECASE)
    return int(found[found.lastindex or 0]) if found else None


def _retry_after(headers: Mapping[str, str], error: dict[str, Any]) -> float | None:
    """Returns the seconds that a service asks to be waited, from its headers or its error."""
    if (milliseconds := amount(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    if value := headers.get("retry-after"):
        return seconds if (seconds := amount(value)) is not None else _seconds_until(value)
    details = error.get("details")
    for detail in details if isinstance(details, list) else ():
        if delay := as_dict(detail).get("retryDelay"):
            return amount(str(delay).removesuffix("s"))
    return amount(as_dict(error.get("metadata")).get("retry_after_seconds"))


def _seconds_until(date: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    try:
        parts = parsedate_tz(date)
        return max(0.0, mktime_tz(parts) - time.time()) if parts else None
    except (ValueError, OverflowError):
        return None

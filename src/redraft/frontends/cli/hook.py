"""`redraft hook`."""

import json
import shlex
import sys
from collections.abc import Sequence
from typing import Any

from redraft.core.errors import UsageError
from redraft.frontends.cli import output, params, review

_KEYWORDS = (params.only(review.CHANGE, "path"), review.EVIDENCE)
_HOST = params.argument("host", "claude|codex|cursor")
_REVISION = params.argument(
    "revision",
    "[REV]",
    "Without the prompt's event, the base is the fork from this. Default: HEAD.",
    required=False,
)


@params.command("hook", _HOST, _REVISION, *_KEYWORDS)
def hook(host: str, revision: str | None, **flags: Any) -> int:
    """A coding agent's hook: send it back to work with the input that its change broke."""
    from redraft.frontends.hooks import answer
    from redraft.frontends.hooks.hosts import HookReply, read_event

    try:
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError("A hook reads its host's JSON on stdin. To try it by hand, run: redraft review")
        event = read_event(host, sys.stdin.buffer.read())
    except UsageError as error:
        output.complain(str(error))
        output.put("{}")
        return 0
    reply = answer(event, revision, params.keywords(flags, *_KEYWORDS))
    if reply.to_agent or reply.to_user:
        from redraft.files.secrets.masking import redact
        from redraft.report.safe import one_line

        reply = HookReply(redact(reply.to_agent), one_line(redact(reply.to_user)))
    if reply.to_user and not event.can_warn:
        output.tell(reply.to_user)
    output.put(json.dumps(reply.as_json(event)))
    return 0


def answer_host_after_failure(arguments: Sequence[str]) -> None:
    """Prints the JSON that the host expects, when the hook's command failed before it could answer."""
    if "claude" in arguments or "codex" in arguments:
        warning = f"redraft checked nothing. To see why, run: echo {{}} | redraft {shlex.join(arguments)}"
        output.put(json.dumps({"systemMessage": warning}))
    else:
        output.put("{}")

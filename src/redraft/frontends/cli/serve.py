"""`redraft serve`."""

import re
from typing import Any

from redraft.core.errors import UsageError, missing_extra
from redraft.frontends.cli import flags as groups
from redraft.frontends.cli import output

DEFAULT_PORT = 8737

_TOKEN_VARIABLE = "REDRAFT_SERVER_TOKEN"
_SERVER = groups.group(
    "Server", port=(int, "N", f"On 127.0.0.1 (default {DEFAULT_PORT}). 0 takes a free one.")
)
_KEYWORDS = (groups.LOOP, groups.ROLES, groups.CALLS, groups.BUDGET)


@groups.taking(_SERVER, *_KEYWORDS, groups.SAVING)
def serve(**flags: Any) -> int:
    """Serve a page and an OpenAI-compatible API on this machine."""
    import secrets
    from importlib.util import find_spec

    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise missing_extra("server", "redraft serve")
    from redraft.frontends.server.hosting import listen, serve_until_stopped
    from redraft.frontends.server.service import Service
    from redraft.options import settings_from
    from redraft.session import models_from
    from redraft.views import formatting

    options, chosen = groups.keywords(flags, *_KEYWORDS), _chosen_token()
    settings, token = settings_from(options), chosen or secrets.token_urlsafe(24)
    service = Service(models_from(options), settings, save=not flags["no_save"])
    with listen(DEFAULT_PORT if flags["port"] is None else flags["port"]) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"

        def announce() -> None:
            # A token that the operator chose outlives this process, so it stays out of their logs.
            link, key = ("", _TOKEN_VARIABLE) if chosen else (f"#token={token}", "the token in that link")
            output.tell(f"Model: {formatting.models(service.model_names)}")
            output.tell(f"Page: {address}/{link}")
            output.tell(f"API: {address}/v1 (the key is {key})")
            output.tell("Ctrl-C stops the server.")

        serve_until_stopped(service, token, listener, announce)
    if service.recorder and service.recorder.problem:
        output.complain(service.recorder.problem)
    return output.INTERRUPTED


def _chosen_token() -> str | None:
    from redraft.models.keys import setting

    token = setting(_TOKEN_VARIABLE)
    if token and not re.fullmatch("[!-~]{1,1000}", token):
        raise UsageError(
            f"{_TOKEN_VARIABLE} cannot be sent as a key. Use up to 1,000 ASCII characters and no spaces, "
            "or unset it to have one made."
        )
    return token

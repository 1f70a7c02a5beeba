"""`redraft serve`."""

import re
from typing import Any

from redraft.core.errors import UsageError, missing_extra
from redraft.frontends.cli import output, params

DEFAULT_PORT = 8737

_TOKEN_VARIABLE = "REDRAFT_SERVER_TOKEN"
_SERVER = params.group(
    "Server",
    port=(int, "N", f"The port (default {DEFAULT_PORT}). 0 takes a free one."),
    host=(str, "ADDRESS", "The address to listen on (default 127.0.0.1). There is no TLS."),
    allow_host=(list[str], "NAME", "Also answer to this name, such as host.docker.internal. Repeatable."),
)
_KEYWORDS = (params.LOOP, params.ROLES, params.CALLS, params.BUDGET)


@params.command("serve", _SERVER, *_KEYWORDS, params.SAVING)
def serve(**flags: Any) -> int:
    """Serve a page and an OpenAI-compatible API on this machine."""
    import secrets
    from importlib.util import find_spec
    from ipaddress import ip_address

    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise missing_extra("server", "redraft serve")
    from redraft.frontends.server.hosting import host_name, listen, own_name, serve_until_stopped
    from redraft.frontends.server.service import Service
    from redraft.report import formatting
    from redraft.runs.options import settings_from
    from redraft.runs.session import models_from

    options, chosen = params.keywords(flags, *_KEYWORDS), _chosen_token()
    settings, token = settings_from(options), chosen or secrets.token_urlsafe(24)
    service = Service(models_from(options), settings, save=not flags["no_save"])
    hosts = list(map(host_name, flags["allow_host"] or ()))
    port = DEFAULT_PORT if flags["port"] is None else flags["port"]
    with listen(port, flags["host"] or "127.0.0.1") as listener:
        bound, port = listener.getsockname()[:2]
        address = f"http://{own_name(listener)}:{port}"

        def announce() -> None:
            # A token that the operator chose outlives this process, so it stays out of their logs.
            link, key = ("", _TOKEN_VARIABLE) if chosen else (f"#token={token}", "the token in that link")
            output.tell(f"Model: {formatting.models(service.model_names)}")
            output.tell(f"Page: {address}/{link}")
            output.tell(f"API: {address}/v1 (the key is {key})")
            if not ip_address(bound).is_loopback:
                output.tell(f"Other machines may reach {bound}. The token and all text travel unencrypted.")
            output.tell("Ctrl-C stops the server.")

        serve_until_stopped(service, token, listener, hosts, announce)
    if service.recorder and service.recorder.problem:
        output.complain(service.recorder.problem)
    return output.INTERRUPTED


def _chosen_token() -> str | None:
    """Returns the server's token from the environment, if the operator has set a usable one."""
    from redraft.models.keys import setting

    token = setting(_TOKEN_VARIABLE)
    if token and not re.fullmatch("[!-~]{1,1000}", token):
        raise UsageError(
            f"{_TOKEN_VARIABLE} cannot be sent as a key. Use up to 1,000 ASCII characters and no spaces, "
            "or unset it to have one made."
        )
    return token

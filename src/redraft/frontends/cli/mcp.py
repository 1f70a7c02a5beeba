"""`redraft mcp`."""

from importlib.util import find_spec
from typing import Any

from redraft.core.errors import UsageError, missing_extra
from redraft.frontends.cli import output, params

_KEYWORDS = (params.LOOP, params.ROLES, params.CALLS, params.BUDGET)


@params.command("mcp", *_KEYWORDS, params.SAVING)
def mcp(**flags: Any) -> int:
    """Offer run, check, compare and review to an agent, as MCP tools on stdin and stdout."""
    from redraft.runs.options import settings_from
    from redraft.runs.session import models_from

    if find_spec("mcp") is None:
        raise missing_extra("mcp", "redraft mcp")
    options = params.keywords(flags, *_KEYWORDS)
    settings_from(options)
    try:
        models_from(options)
    except UsageError as error:
        output.complain(f"{error} Until then, only the check, compare and review tools work.")
    from redraft.frontends.mcp.server import ToolServer

    ToolServer(options, save=not flags["no_save"]).run("stdio")
    return 0

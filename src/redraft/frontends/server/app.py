"""The routes, put together behind the guard."""

from collections.abc import Collection

from fastapi import FastAPI, Request
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp

from redraft.core.errors import RedraftError
from redraft.frontends.server import chat, page
from redraft.frontends.server.error_responses import ApiError, api_error_for
from redraft.frontends.server.guard import Guard
from redraft.frontends.server.service import Service


def create_app(service: Service, token: str, hosts: Collection[str] = ()) -> ASGIApp:
    """Puts the API's and the page's routes together, behind the guard that checks each request."""
    app, assets = FastAPI(openapi_url=None, redirect_slashes=False), page.assets()
    app.include_router(chat.routes(service))
    app.include_router(page.routes(service))

    async def asset(request: Request) -> Response:
        text, kind = assets[request.scope["path"]]
        return Response(text, media_type=kind)

    async def refuse(_: Request, error: Exception) -> Response:
        return api_error_for(error).response()

    for path in assets:
        app.add_route(path, asset)
    for kind in (ApiError, RedraftError, HTTPException, Exception):
        app.add_exception_handler(kind, refuse)
    return Guard(app, token, frozenset(assets), hosts)

"""The page's own routes. They are internal: the page and they change together."""

import asyncio
from collections.abc import AsyncIterator
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import JSONResponse, Response

from redraft import recipes
from redraft.core.errors import UsageError
from redraft.core.protocols import Event
from redraft.core.record import Run
from redraft.frontends.server import limits
from redraft.frontends.server.error_responses import Refusal
from redraft.frontends.server.events import event, keep_alive, stream_of
from redraft.frontends.server.run_request import Material, RunRequest, read_object, shaped
from redraft.frontends.server.service import Job, Service
from redraft.frontends.server.timeline import Update, update_for
from redraft.store import Journal, JournalError
from redraft.views import formatting, html

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


class _Form(Material):
    request: str = ""
    recipe: str


def assets() -> dict[str, tuple[str, str]]:
    """By path, each file's text and type. They are read once, so no request's path reaches the disk."""
    texts = {file.name: file.read_text("utf-8") for file in (files(__package__) / "static").iterdir()}
    texts["receipt.css"] = html.stylesheet()
    return {
        "/" if name == "index.html" else f"/static/{name}": (text, kind)
        for name, text in texts.items()
        if (kind := _TYPES.get(name.rpartition(".")[2]))
    }


def routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/page")

    @router.get("/setup")
    async def setup() -> Response:
        return JSONResponse(_setup(service))

    @router.post("/runs")
    async def start(request: Request) -> Response:
        form = await asyncio.to_thread(_read_form, await request.body())
        updates: asyncio.Queue[Update | None] = asyncio.Queue()

        def watch(happened: Event) -> None:
            if update := update_for(happened):
                updates.put_nowait(update)

        job = await service.start(form, watch)
        job.task.add_done_callback(lambda _: updates.put_nowait(None))
        return stream_of(_live(job, updates))

    @router.post("/runs/{run_id}/cancel")
    async def cancel(run_id: str) -> Response:
        service.cancel(run_id)
        return JSONResponse({})

    # These two are not async, so FastAPI gives them a thread.
    @router.get("/runs")
    def earlier() -> Response:
        with Journal() as journal:
            return JSONResponse(journal.list(limits.LISTED_RUNS))

    @router.get("/runs/{run_id}")
    def saved(run_id: str) -> Response:
        return JSONResponse(_view(_load(run_id)))

    return router


def _setup(service: Service) -> dict[str, Any]:
    shown = {"name", "description", "kind", "prompts"}
    return {
        "recipes": [recipes.load(name).model_dump(include=shown) for name in recipes.BUILT_IN],
        "models": formatting.models(service.model_names),
        "rounds": service.settings.rounds,
        "saving": service.recorder is not None,
        "listed": limits.LISTED_RUNS,
    }


def _read_form(body: bytes) -> RunRequest:
    form = shaped(_Form, read_object(body))
    return RunRequest(form.request, form.recipe, form)


async def _live(job: Job, updates: "asyncio.Queue[Update | None]") -> AsyncIterator[str]:
    while True:
        waiting = asyncio.ensure_future(updates.get())
        async for comment in keep_alive(waiting):
            yield comment
        if (update := waiting.result()) is None:
            break
        yield event(update)
    yield event({"kind": "done", **await asyncio.to_thread(_view, await job.result())})


def _load(run_id: str) -> Run:
    try:
        with Journal() as journal:
            return journal.load(run_id)
    except JournalError:
        raise
    except UsageError:
        raise Refusal(404, "run_not_found", "This run is not in the journal. Pick another.") from None


def _view(run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "text": run.text,
        "recipe": run.task.recipe.name,
        "interrupted": run.stop_reason == "interrupted",
        "receipt": html.fragment(run),
    }

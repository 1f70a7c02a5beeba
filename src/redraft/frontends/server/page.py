"""The page's own routes. They are internal: the page and they change together."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import JSONResponse, Response

from redraft.core.errors import RedraftError
from redraft.core.protocols import Event
from redraft.files.writing.result_file import new_word_file
from redraft.frontends.server import limits
from redraft.frontends.server.error_responses import ApiError, api_error_for
from redraft.frontends.server.events import event, keep_alive, stream_of
from redraft.frontends.server.page_form import hint_for, read_form
from redraft.frontends.server.page_view import changes_of, page_terms, text_with, view_of
from redraft.frontends.server.run_request import StrictBody, read_object, validated
from redraft.frontends.server.service import RunJob, Service
from redraft.frontends.server.timeline import Update, update_for
from redraft.loop import recipes
from redraft.report import formatting, html
from redraft.report.layout.two_runs import two_runs_receipt
from redraft.runs.journal import Journal

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


class _Offered(StrictBody):
    round: int | None = None


class _Choice(_Offered):
    taken: list[int] | None = None
    """None takes every change."""


class _TickedChanges(_Offered):
    taken: list[int]


class _Text(StrictBody):
    text: str
    language: str | None = None


def assets() -> dict[str, tuple[str, str]]:
    """Returns each static file's text and type by its path. No request's path ever reaches the disk."""
    texts = {file.name: file.read_text("utf-8") for file in (files(__package__) / "static").iterdir()}
    texts["receipt.css"] = html.stylesheet("panels")
    return {
        "/" if name == "index.html" else f"/static/{name}": (text, kind)
        for name, text in texts.items()
        if (kind := _TYPES.get(name.rpartition(".")[2]))
    }


def routes(service: Service) -> APIRouter:
    """Returns the routes that the page calls to start, show, compare and choose among runs."""
    router = APIRouter(prefix="/page")

    @router.get("/setup")
    async def setup() -> Response:
        return JSONResponse(_setup(service))

    @router.post("/hint")
    async def hint(request: Request) -> Response:
        return JSONResponse(await asyncio.to_thread(hint_for, await request.body()))

    @router.post("/runs")
    async def start(request: Request) -> Response:
        updates: asyncio.Queue[Update | None] = asyncio.Queue()

        def watch(happened: Event) -> None:
            if update := update_for(happened):
                updates.put_nowait(update)

        with _in_page_terms():
            job = await service.start(await asyncio.to_thread(read_form, await request.body()), watch)
        job.task.add_done_callback(lambda _: updates.put_nowait(None))
        return stream_of(_live(job, updates))

    @router.post("/runs/{run_id}/cancel")
    async def cancel(run_id: str) -> Response:
        service.cancel(run_id)
        return JSONResponse({})

    @router.post("/runs/{run_id}/changes")
    async def changes(run_id: str, request: Request) -> Response:
        number = validated(_Offered, read_object(await request.body())).round
        return JSONResponse(await asyncio.to_thread(lambda: changes_of(service.load(run_id), number)))

    @router.post("/runs/{run_id}/text")
    async def text(run_id: str, request: Request) -> Response:
        chosen = validated(_TickedChanges, read_object(await request.body()))
        run = await asyncio.to_thread(service.load, run_id)
        return JSONResponse(await asyncio.to_thread(text_with, run, chosen.round, chosen.taken))

    @router.post("/word")
    async def word(request: Request) -> Response:
        given = validated(_Text, read_object(await request.body()))
        content = await asyncio.to_thread(new_word_file, given.text, is_code=given.language is not None)
        return Response(content, media_type=_WORD)

    @router.post("/runs/{run_id}/choice")
    async def choose(run_id: str, request: Request) -> Response:
        choice = validated(_Choice, read_object(await request.body()))
        with _in_page_terms():
            run = await service.choose(run_id, choice.round, choice.taken)
        return JSONResponse(await asyncio.to_thread(view_of, run))

    # These are not async, so FastAPI gives them a thread.
    @router.get("/runs")
    def earlier() -> Response:
        with Journal() as journal:
            return JSONResponse(journal.list(limits.LISTED_RUNS))

    @router.get("/runs/{run_id}")
    def saved(run_id: str) -> Response:
        # Asked first: a run that ends in between is then only looked at once more.
        running = service.is_running(run_id)
        return JSONResponse(view_of(service.load(run_id), running=running))

    @router.get("/runs/{run_id}/against/{other_id}")
    def compare(run_id: str, other_id: str) -> Response:
        first, second = sorted(map(service.load, (run_id, other_id)), key=lambda run: run.created)
        return JSONResponse(
            {"ids": [first.id, second.id], "html": html.fragment(two_runs_receipt(first, second))}
        )

    return router


def _setup(service: Service) -> dict[str, Any]:
    """Returns what the page needs as it loads: the recipes, and the server's models and limits."""
    shown = {"name", "description", "kind", "prompts"}
    return {
        "recipes": [recipes.load(name).model_dump(include=shown) for name in recipes.BUILT_IN],
        "models": formatting.models(service.model_names),
        "rounds": service.settings.rounds,
        "saving": service.recorder is not None,
        "listed": limits.LISTED_RUNS,
    }


@contextmanager
def _in_page_terms() -> Iterator[None]:
    """Rewords any of redraft's errors so that it names the page's fields, not the command's options."""
    try:
        yield
    except RedraftError as error:
        refusal = api_error_for(error)
        raise ApiError(refusal.status, refusal.code, page_terms(str(refusal)), refusal.param) from None


async def _live(job: RunJob, updates: "asyncio.Queue[Update | None]") -> AsyncIterator[str]:
    """Yields a run's updates as events while it goes on, and then its finished view."""
    while True:
        waiting = asyncio.ensure_future(updates.get())
        async for comment in keep_alive(waiting):
            yield comment
        if (update := waiting.result()) is None:
            break
        yield event(update)
    with _in_page_terms():
        run = await job.result()
    yield event({"kind": "done", **await asyncio.to_thread(view_of, run)})

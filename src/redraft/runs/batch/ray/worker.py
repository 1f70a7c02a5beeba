"""What runs on each node of a Ray cluster: single model requests and single checks, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from redraft.core.calls import Reply, Request
from redraft.core.errors import RedraftError
from redraft.core.profile import Profile
from redraft.core.protocols import Model
from redraft.core.task import Brief, Role, Task
from redraft.runs.checks.custom import CheckFunction
from redraft.runs.checks.registry import Checks
from redraft.runs.session import models_from

_CHECKERS_KEPT = 256
_SAMPLE_TOKENS = 1000


class NodeLostError(Exception):
    """The node died with the work in hand."""


@dataclass(frozen=True, slots=True)
class ModelState:
    """This is what the driver must know of a model in order to fit prompts and hold a budget."""

    window: int | None
    profile: Profile
    rates: tuple[float, float] | None
    """These are US dollars for a token read, and for a token written."""


class RayWorker:
    """Its models are built from their names, with the keys in this node's environment."""

    def __init__(self) -> None:
        self._models: dict[tuple[str, str | None], Model] = {}
        self._checkers: dict[str, Checks] = {}

    async def do(self, method: str, *arguments: Any) -> Any:
        """Calls one of the methods below.

        A user's error is returned, since Ray would wrap it in a traceback.
        """
        try:
            return await getattr(self, f"_{method}")(*arguments)
        except RedraftError as error:
            return error

    async def _names(self, options: Mapping[str, Any]) -> dict[Role, str]:
        return {role: model.name for role, model in models_from(options).items()}

    async def _open(self, name: str, base_url: str | None) -> ModelState:
        return _state(await self._model(name, base_url))

    async def _complete(self, name: str, base_url: str | None, request: Request) -> tuple[Reply, ModelState]:
        model = await self._model(name, base_url)
        return await model.complete(request, None), _state(model)

    async def _model(self, name: str, base_url: str | None) -> Model:
        if (name, base_url) not in self._models:
            model = models_from({"model": name, "base_url": base_url})["writer"]
            await model.open()
            self._models.setdefault((name, base_url), model)
        return self._models[name, base_url]

    async def _brief(self, key: str, task: Task, functions: Sequence[CheckFunction]) -> Brief:
        return (await self._checker(key, task, functions)).brief

    async def _call_checker(
        self, key: str, task: Task, functions: Sequence[CheckFunction], method: str, *arguments: Any
    ) -> Any:
        """Calls one of the `Checker` protocol's methods on the checks of a task."""
        checker = await self._checker(key, task, functions)
        return await getattr(checker, method)(*arguments)

    async def _checker(self, key: str, task: Task, functions: Sequence[CheckFunction]) -> Checks:
        """Returns the opened checks of a task, which are kept for the most recent tasks."""
        if (checker := self._checkers.pop(key, None)) is None:
            checker = Checks(task, functions)
            await checker.open()
        self._checkers[key] = checker
        if len(self._checkers) > _CHECKERS_KEPT:
            del self._checkers[next(iter(self._checkers))]
        return checker


def _state(model: Model) -> ModelState:
    """Returns a model's window, profile and prices, for the driver."""
    read, written = model.price(_SAMPLE_TOKENS, 0), model.price(0, _SAMPLE_TOKENS)
    if read is None or written is None:
        return ModelState(model.window, model.profile, None)
    return ModelState(model.window, model.profile, (read / _SAMPLE_TOKENS, written / _SAMPLE_TOKENS))

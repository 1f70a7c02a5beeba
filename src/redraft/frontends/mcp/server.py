"""The MCP server. Arguments are texts, never commands; `review` alone reads files, in open folders."""

import ast
import inspect
import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from mcp.server.mcpserver import Context, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ListRootsResult, ToolAnnotations
from pydantic import Field

from redraft.api import checking, reviewing
from redraft.api import running as api
from redraft.core.errors import did_you_mean
from redraft.files.names import is_file_name
from redraft.frontends.mcp import worktrees
from redraft.frontends.mcp.outputs import CheckOutput, CompareOutput, ReviewOutput, RunOutput
from redraft.frontends.mcp.progress import ProgressReporter
from redraft.models import keys
from redraft.runs.session import Session
from redraft.runs.tasks import several, task_from
from redraft.text.python.parsing import parse_python

Output = TypeVar("Output", CheckOutput, CompareOutput, RunOutput)

_DEFINITION = re.compile(r"^(?:(?:async )?def \w+\(|class \w+[(:]|from [\w.]+ import \w)", re.MULTILINE)
_LISTS = ("source", "tests", "require", "bench", "probes")
_INSTRUCTIONS = (
    "redraft judges code and prose on evidence: it runs tests, measures speed and checks stated limits. "
    "After you edit the repository, call review. For one text, call compare with its old and new contents."
)

RequestArgument = Annotated[
    str, Field(description="What was asked for, in full. Its limits and examples become required checks.")
]
RecipeArgument = Annotated[
    Literal["code", "report", "summary", "creative", "text"] | None,
    Field(description="Default: code for Python, or when tests, bench or function are given; else text."),
]
Require = Annotated[
    list[str] | str | None,
    Field(description="Rules such as words=..120, paragraphs=2..3, include=TEXT, avoid=TEXT, json."),
]
Source = Annotated[list[str] | str | None, Field(description="The texts that prose must be faithful to.")]
Tests = Annotated[
    list[str] | str | None,
    Field(description="The contents of pytest files, or bare asserts. The code imports as `solution`."),
]
Bench = Annotated[list[str] | str | None, Field(description="Python expressions to time, such as fib(25).")]
Probes = Annotated[
    list[str] | str | None,
    Field(
        description="Each is the source of a short Python script or pytest file that calls the changed code "
        "and prints what it sees, with no expected value. Both versions run it. Aim at untested lines."
    ),
]
Function = Annotated[str | None, Field(description="The name of the one function to work on.")]


class ToolServer(MCPServer[None]):
    def __init__(self, options: Mapping[str, Any], *, save: bool) -> None:
        """Sets up the tools. `options` are the keywords of every run, which no call can change."""
        super().__init__(
            "redraft", instructions=_INSTRUCTIONS, version=metadata.version("redraft"), log_level="WARNING"
        )
        self._options, self._save = options, save
        keys.notice_keys()
        measures = ToolAnnotations(read_only_hint=True, open_world_hint=False)
        asks_a_model = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
        tools: dict[str, tuple[Callable[..., Any], ToolAnnotations]] = {
            "run": (self._run, asks_a_model),
            "check": (_check, measures),
            "compare": (_compare, measures),
            "review": (_review, asks_a_model if os.environ.get("REDRAFT_REVIEW_MODEL") else measures),
        }
        for name, (tool, hints) in tools.items():
            self.add_tool(tool, name, description=inspect.getdoc(tool), annotations=hints)

    async def call_tool(self, name: str, arguments: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Refuses an unknown argument, which the SDK would drop, and keeps it from parsing a
        source as JSON.
        """
        tool = next((tool for tool in await self.list_tools() if tool.name == name), None)
        known = tool.input_schema["properties"] if tool else arguments
        for unknown in (argument[:80] for argument in arguments if argument not in known):
            hint = did_you_mean(unknown, known)
            raise ToolError(f"{name} has no argument '{unknown}'.{hint} It takes {', '.join(known)}.")
        lists = {
            key: _listed(key, value)
            for key, value in arguments.items()
            if key in _LISTS and isinstance(value, str)
        }
        return await super().call_tool(name, arguments | lists, *args, **kwargs)

    async def _run(
        self,
        context: Context[None, Any],
        request: RequestArgument = "",
        draft: Annotated[str | None, Field(description="Existing text or code to improve.")] = None,
        recipe: RecipeArgument = None,
        require: Require = None,
        source: Source = None,
        tests: Tests = None,
        bench: Bench = None,
        function: Function = None,
        guide: Annotated[str | None, Field(description="The text of a style guide.")] = None,
    ) -> RunOutput:
        """Have a model write what the request asks for, or improve a draft, by critique and revision.

        A revision is kept only on evidence. Returns the best text, its verdict against the first draft and
        what the checks found. Calls the server's model, which takes time and may cost money.
        """
        evidence = _evidence(draft, recipe, require, source, tests, bench, function)
        progress = ProgressReporter(context, "Starting")

        async def work() -> RunOutput:
            options = {
                **self._options,
                **evidence,
                "draft": draft if draft and draft.strip() else None,
                "guide": guide or None,
            }
            task_from(request, options, files=False)
            run = await api.finish(Session.new(request, options), [progress.follow], save=self._save)
            return _cautioned(RunOutput.of(run), draft or "")

        return await progress.during(work())


async def _check(
    context: Context[None, Any],
    text: Annotated[str, Field(description="The code or prose itself.")],
    request: RequestArgument = "",
    recipe: RecipeArgument = None,
    require: Require = None,
    source: Source = None,
    tests: Tests = None,
    bench: Bench = None,
    function: Function = None,
) -> CheckOutput:
    """Find out whether code or prose meets its requirements. Uses no model.

    Python is run in a sandbox: its tests, the request's examples, crashes on ordinary inputs, lint. Prose is
    held to the request's limits, the rules and the source. Passing is not proof of correctness.
    """

    async def work() -> CheckOutput:
        options = _evidence(text, recipe, require, source, tests, bench, function)
        task_from(request, {**options, "draft": text}, files=False)
        return _cautioned(CheckOutput.of(await checking.acheck(text, {**options, "request": request})), text)

    return await ProgressReporter(context, "Running the checks").during(work())


async def _compare(
    context: Context[None, Any],
    before: Annotated[str, Field(description="The whole code or prose before the edit.")],
    after: Annotated[str, Field(description="The whole of it after the edit.")],
    request: RequestArgument = "",
    recipe: RecipeArgument = None,
    require: Require = None,
    source: Source = None,
    tests: Tests = None,
    bench: Bench = None,
    function: Function = None,
    probes: Probes = None,
) -> CompareOutput:
    """Find out whether an edit is better than what it replaces, and on what evidence. Uses no model.

    Both versions are checked. Python is also run side by side in a sandbox, for changed return values, new
    crashes, speed and memory. A correct refactor is `same`; `unproven` usually means that tests are needed.
    """

    async def work() -> CompareOutput:
        options = _evidence(before, recipe or _recipe_for(after), require, source, tests, bench, function)
        task_from(request, {**options, "draft": before}, files=False)
        options |= {"request": request, "probes": _not_blank(probes)}
        comparison = await checking.acompare(before, after, options)
        return _cautioned(CompareOutput.of(comparison), before, after)

    return await ProgressReporter(context, "Measuring both versions").during(work())


async def _review(
    context: Context[None, Any],
    roots: Annotated[ListRootsResult, Resolve(worktrees.client_roots)],
    revision: Annotated[str | None, Field(description="The base, HEAD by default; or A..B.")] = None,
    staged: Annotated[bool, Field(description="Weigh what is staged, not the working tree.")] = False,
    path: Annotated[str | None, Field(description="Only this file or folder of the repository.")] = None,
    request: Annotated[str, Field(description="What the change is meant to do.")] = "",
    worktree: Annotated[
        str | None,
        Field(description="The folder that you edit, if it is a worktree or one of several."),
    ] = None,
    probes: Probes = None,
) -> ReviewOutput:
    """Find out what a change to the open git repository has broken. Needs no model.

    Both trees and their tests run in a sandbox. Each changed Python definition is the same, or differs, with
    the input, both results and a pytest test. A new test that fails on the base marks a difference as meant.
    """

    def diff_in(folder: Path) -> reviewing.Diff:
        options = {"repository": folder, "staged": staged, "path": path or None, "request": request}
        return reviewing.Diff(revision or None, {**options, "probes": _not_blank(probes)})

    async def work() -> ReviewOutput:
        diff = worktrees.chosen(roots, worktree, diff_in)
        return ReviewOutput.of(await reviewing.weigh(diff), str(diff.root))

    return await ProgressReporter(context, "Running both trees").during(work())


def _not_blank(probes: list[str] | str | None) -> list[str]:
    return [each for each in several(probes) if each.strip()]


def _cautioned(result: Output, *texts: str) -> Output:
    """Adds a caution to a result if one of the texts looks like a file's name."""
    if not any(map(is_file_name, texts)):
        return result
    caution = "A file's name was judged as the text itself, since no file is read. Pass its contents."
    return result.model_copy(update={"remarks": [caution, *result.remarks]})


def _listed(key: str, value: str) -> object:
    """Returns a text argument as a list. Some clients send a list of rules or probes as its JSON text."""
    if key in ("require", "probes") and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return [value]


def _evidence(text: str | None, recipe: str | None, *given: object) -> dict[str, Any]:
    """Returns a tool's recipe and evidence as keywords. An empty text or list counts as left out."""
    values = (None if value == [""] else value or None for value in given)
    named = dict(zip(("require", "source", "tests", "bench", "function"), values, strict=True))
    return {"recipe": recipe or _recipe_for(text or ""), **named}


def _recipe_for(text: str) -> Literal["code"] | None:
    """Returns "code" if a text seems to be Python, since there is no file name to go by."""
    try:
        statements = parse_python(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Broken code must fail as code, not pass as prose. An article about code has it in a fence.
        return "code" if _DEFINITION.search(text) and "```" not in text else None
    # A word or a line of JSON is an expression, and "Note: this" an annotation.
    return None if all(isinstance(node, ast.Expr | ast.AnnAssign) for node in statements) else "code"

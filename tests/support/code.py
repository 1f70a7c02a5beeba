"""Drives the code checks as the loop does."""

from textwrap import dedent

from redraft.code.checks.code_checks import CodeChecks
from redraft.core.evidence import Contrast, Finding
from redraft.core.protocols import Pair, Subject
from redraft.core.task import Document, Recipe, Task


def checker(request="", measure=(), draft=None, language="python", **fields) -> CodeChecks:
    recipe = Recipe(name="code", kind="code", prompts={}, measure=measure)
    document = None if draft is None else Document(text=dedent(draft))
    return CodeChecks(Task(request=request, recipe=recipe, language=language, draft=document, **fields))


async def findings(code, request="", measure=(), inputs=(), **fields) -> dict[str, Finding]:
    report = await checker(request, measure, **fields).check(Subject(dedent(code), inputs=inputs))
    return {finding.check: finding for finding in report.findings}


async def contrast(before, after, request="", measure=("behaviour",), inputs=(), **fields) -> Contrast:
    return await checker(request, measure, **fields).contrast(
        Pair(dedent(before), dedent(after), inputs=inputs)
    )

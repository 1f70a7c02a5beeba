"""Tells the engine where inputs come from, and reads its crashes as a measurement."""

from collections.abc import Callable, Iterator

from redraft.code.engine.crashes import CHECK
from redraft.code.engine.jobs import Script
from redraft.code.engine.results import Examination
from redraft.code.engine.seeder import SearchOptions
from redraft.code.examine.lab import ChangeIntent
from redraft.code.examine.renames import Renames
from redraft.code.examine.sides import OLD, Sides
from redraft.code.speed.speed import Paired
from redraft.core.evidence import Finding
from redraft.text.python.outline import main_function, outline
from redraft.text.python.tree import Place
from redraft.text.python.values import clip


def entries_of(sides: Sides, intent: ChangeIntent) -> Callable[[Place], bool]:
    """Says which definitions have callers to answer to. The helpers of a model's draft are its own."""
    if not intent.drafts:
        internal = Renames(sides).internal
        return lambda place: place.key not in internal
    if intent.task.draft:
        return lambda _: True
    offered = {each.name for each in outline(_earlier(sides, intent)).entries(preferred(intent))}
    return lambda place: not offered or place.part.short in offered or place.part.kind == "program"


def _earlier(sides: Sides, intent: ChangeIntent) -> str:
    return (sides.python[OLD].text(intent.drafts.main) if intent.drafts else None) or ""


def for_engine(sides: Sides, intent: ChangeIntent, seconds: float) -> SearchOptions:
    task, asked = intent.task, intent.asked
    return SearchOptions(
        scripts=tuple(_examples(intent, _earlier(sides, intent))),
        allowed=asked.inputs,
        proposals=intent.inputs,
        workloads=task.bench,
        at_scale=asked.goals.speed and not task.bench,
        thorough=not intent.drafts,
        seconds=seconds,
        out_of_time=intent.out_of_time,
    )


def preferred(intent: ChangeIntent) -> tuple[str, ...]:
    return (intent.task.function,) if intent.task.function else intent.asked.functions


def _examples(intent: ChangeIntent, code: str) -> Iterator[Script]:
    if not intent.drafts:
        return
    for example in intent.asked.examples:
        main, source = main_function(code, preferred(intent)), example.source
        if main and example.arguments and example.name not in outline(code).bound:
            source = example.arguments.call(main.callee)
        yield Script("an example in the request", intent.drafts.module, (example.setup, source))


def crash_findings(found: Examination) -> Paired:
    """Gives the findings on crashes for the base and for the new tree.

    A new crash is a loss however many others were mended, so `value` counts only what differs.
    """
    broken = [f"{clip(c.crash.call)} {c.crash.after}" for c in found.changes if c.crash]
    mended = [f"{clip(c.mended.call)} {c.mended.before}" for c in found.changes if c.mended]

    def finding(own: list[str], value: int) -> Finding:
        told = "; ".join([*own[:3], *filter(None, [found.shared_crash])])
        return Finding(
            check=CHECK,
            tier="measured",
            status="fail" if told else "pass",
            detail=told or f"none on {found.tried} {'input' if found.tried == 1 else 'inputs'}",
            value=value,
            noise=0,
            unit="crashes",
        )

    return finding(mended, 0 if broken else len(mended)), finding(broken, len(broken))

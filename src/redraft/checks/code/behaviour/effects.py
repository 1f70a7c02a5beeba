"""What an examination of one file means for the user's original: which of its findings count."""

from collections.abc import Iterator
from dataclasses import dataclass

from redraft.checks.code.behaviour import target
from redraft.checks.code.behaviour.results import Change, Examination, Witness
from redraft.checks.code.behaviour.undoing import Undoing
from redraft.core.effects import Edit, Effect, EffectKind
from redraft.languages.python.definitions import PROGRAM, first_line, module_of
from redraft.languages.python.source import runnable
from redraft.languages.python.tree import Tree
from redraft.request.code.scope import Scope


@dataclass(frozen=True)
class Asked:
    scope: Scope
    function: str | None
    gained: bool
    """A required check passes that the original failed."""
    called: frozenset[str]
    """What the newly passing examples and signatures name."""
    may_go: frozenset[str]
    """Names that need not survive."""
    timed: frozenset[str] = frozenset()
    """What a gain in time or memory may be owed to."""


class Effects:
    def __init__(self, path: str, original: str, candidate: str, found: Examination, asked: Asked) -> None:
        self._found, self._asked = found, asked
        self._texts = original, candidate
        old, new = self._modules = module_of(original), module_of(candidate)
        self._undoing = Undoing(old, new) if old and new else None
        trees, modules = [Tree({path: text}) for text in self._texts], [m for m in (old, new) if m]
        changed = {name for each in found.changes for name in (each.name, each.was)}
        called = {key.rpartition(":")[2] for key in found.called_by_gains}
        if asked.called:
            uses = {
                part.name: {n.lstrip(".") for n in part.reads} for m in modules for part in m.parts.values()
            }
            names = set(asked.called)
            while more := {n for name in target.named_in(modules, names) for n in uses[name]} - names:
                names |= more
            called |= target.named_in(modules, names)
        named = target.named_in(modules, [asked.function] if asked.function else asked.scope.named)
        self._everything = not (named or called)
        self._target = target.with_helpers(trees, path, named | called, changed)
        self._gaining = target.with_helpers(trees, path, called, changed) if called else self._target
        self._steady = target.named_in(modules, asked.scope.steady)
        self._timed = target.with_helpers(trees, path, set(asked.timed), changed)

    def __iter__(self) -> Iterator[Effect]:
        for change in self._found.changes:
            yield from self._of(change)
        yield from self._of_demo()

    def _of(self, change: Change) -> Iterator[Effect]:
        asked, names = self._asked, {change.name, change.was or change.name}
        inside = self._everything or bool(names & self._target)
        justified = asked.gained and (
            self._everything or bool(names & self._gaining) or (inside and not asked.scope.keeps_behaviour)
        )
        wanted = justified or (inside and not asked.scope.keeps_behaviour and not names & self._steady)
        undo = self._undoing.definition(change.name, change.was) if self._undoing and change.name else ()
        grave = bool(change.crash) and (not justified or change.kind == "module")
        if change.crash:
            yield _shown("crash", change, change.crash, grave, undo)
        if change.difference and not grave and not (change.facts and change.kind != "function"):
            yield _shown("changed", change, change.difference, not wanted, undo)
        for fact in change.facts:
            gone = change.status == "removed" or bool(change.was)
            freed = gone and not asked.may_go.isdisjoint(part for name in names for part in name.split("."))
            # Dropping an entry point is never a by-product of other work.
            allowed = freed or (wanted and not (gone and change.kind == "program" and not asked.gained))
            yield Effect(
                kind="changed",
                counts=not allowed,
                where=change.name,
                detail=fact,
                lines=(change.line,),
                undo=() if allowed else undo,
            )
        for gap in change.gaps:
            needed = wanted or bool(names & self._timed) or gap.only_raises
            excused = gap.only_raises or justified or (asked.gained and change.kind == "module")
            yield Effect(
                kind="untested",
                counts=not excused,
                where=change.name,
                detail=gap.why,
                lines=gap.lines,
                undo=() if needed else undo,
            )
        for loss in change.losses:
            if loss.what not in asked.scope.may_lose:
                beside = not change.name and loss.what == "comments" and all(map(self._is_free, loss.lines))
                counts = not (inside or beside) or loss.what == "licence header"
                back = self._undoing.loss(change.name, loss, change.was) if self._undoing else ()
                detail = (
                    f"{change.name or 'the file'} lost {'some of ' * (loss.what[-1] == 's')}its {loss.what}"
                )
                yield Effect(
                    kind="lost",
                    counts=counts,
                    where=change.name or f"the {loss.what}",
                    detail=detail,
                    lines=loss.lines,
                    undo=() if beside else back or (undo if counts else ()),
                )

    def _is_free(self, line: int) -> bool:
        """Whether a comment between definitions is about the target, or about a demo."""
        old = self._modules[0]
        if not old or not old.tree.body:
            return False
        node = next((each for each in old.tree.body if (each.end_lineno or 0) >= line), old.tree.body[-1])
        apart = line < node.lineno and not all(map(str.strip, old.lines[line : first_line(node) - 1]))
        if runnable(old.code).split("\n")[node.lineno - 1] != old.lines[node.lineno - 1]:
            return True
        return not apart and getattr(node, "name", None) in self._target

    def _of_demo(self) -> Iterator[Effect]:
        """Statements that only show the code off are never run, so any change to them counts."""
        old, new = (
            [
                line.strip()
                for line, kept in zip(text.split("\n"), runnable(text).split("\n"), strict=False)
                if line != kept
            ]
            for text in self._texts
        )
        squeezed = ["".join("".join(each).split()).replace('"', "'") for each in (old, new)]
        if old and squeezed[0] != squeezed[1]:
            asked = self._asked
            counts = not (asked.gained or (self._everything and not asked.scope.keeps_behaviour))
            end = len(self._texts[1])
            lines = [
                line
                for line, kept in zip(
                    self._texts[0].split("\n"), runnable(self._texts[0]).split("\n"), strict=False
                )
                if line != kept
            ]
            undo = (
                (Edit(start=end, end=end, text="\n\n" + "\n".join(lines) + "\n"),)
                if counts and not new
                else ()
            )
            detail = f"what the file does when it is run {'has changed' if new else 'is gone'}"
            yield Effect(kind="changed", counts=counts, where=PROGRAM, detail=detail, undo=undo)


def _shown(
    kind: EffectKind, change: Change, witness: Witness, counts: bool, undo: tuple[Edit, ...]
) -> Effect:
    return Effect(
        kind=kind,
        counts=counts,
        where=change.name,
        detail=str(witness),
        before=witness.before,
        after=witness.after,
        call=witness.call,
        call_origin=witness.origin,
        lines=(change.line,),
        undo=undo if counts else (),
    )

"""What an examination means for the user's original: which of its findings count."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from redraft.checks.code.behaviour import target
from redraft.checks.code.behaviour.undoing import Undoing
from redraft.code.engine.results import Change, Examination, Witness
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
    def __init__(self, files: Mapping[str, tuple[str, str]], found: Examination, asked: Asked) -> None:
        """`files` has the original and the candidate of each file in which the target may lie."""
        self._files, self._found, self._asked = files, found, asked
        trees = [Tree({path: texts[side] for path, texts in files.items()}) for side in (0, 1)]
        modules = [module for texts in files.values() for text in texts if (module := module_of(text))]
        changed = {name for each in found.changes for name in (each.name, each.was)}
        called = {key.rpartition(":")[2] for key in found.called_by_gains}
        if asked.called:
            parts = (part for module in modules for part in module.parts.values() if part.kind != "import")
            uses = {part.name: {name.lstrip(".") for name in part.reads} for part in parts}
            names = set(asked.called)
            while more := {n for name in target.named_in(modules, names) for n in uses[name]} - names:
                names |= more
            called |= target.named_in(modules, names)
        named = target.named_in(modules, [asked.function] if asked.function else asked.scope.named)
        self._everything = not (named or called)
        self._target = target.with_helpers(trees, named | called, changed)
        self._gaining = target.with_helpers(trees, called, changed) if called else self._target
        self._steady = target.named_in(modules, asked.scope.steady)
        self._timed = target.with_helpers(trees, set(asked.timed), changed)

    def of_changes(self) -> Iterator[tuple[str, Effect]]:
        """Each with its path. An `undo` counts from the start of that file."""
        for change in self._found.changes:
            texts = self._files.get(change.path)
            old, new = map(module_of, texts) if texts else (None, None)
            undoing = Undoing(old, new) if old and new else None
            yield from ((change.path, effect) for effect in self.of(change, undoing))

    def of(self, change: Change, undoing: Undoing | None = None) -> Iterator[Effect]:
        asked, names = self._asked, {change.name, change.was or change.name}
        inside = self._everything or bool(names & self._target)
        justified = asked.gained and (
            self._everything or bool(names & self._gaining) or (inside and not asked.scope.keeps_behaviour)
        )
        wanted = justified or (inside and not asked.scope.keeps_behaviour and not names & self._steady)
        undo = undoing.definition(change.name, change.was) if undoing and change.name else ()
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
                between = not change.name and loss.what == "comments"
                beside = between and all(self._is_free(change.path, line) for line in loss.lines)
                of_the_target = inside or beside or loss.about in self._target
                counts = not of_the_target or loss.what == "licence header"
                back = undoing.loss(change.name, loss, change.was) if undoing else ()
                detail = (
                    f"{change.name or 'the file'} lost {'some of ' * (loss.what[-1] == 's')}its {loss.what}"
                )
                if loss.about:
                    detail = f"the file lost the docstring at line {loss.lines[0]}"
                yield Effect(
                    kind="lost",
                    counts=counts,
                    where=change.name or f"the {loss.what}",
                    detail=detail,
                    lines=loss.lines,
                    undo=() if beside else back or (undo if counts else ()),
                )

    def _is_free(self, path: str, line: int) -> bool:
        """Whether a comment between definitions is about the target, or about a demo."""
        old = module_of(self._files[path][0]) if path in self._files else None
        if not old or not old.tree.body:
            return False
        node = next((each for each in old.tree.body if (each.end_lineno or 0) >= line), old.tree.body[-1])
        apart = line < node.lineno and not all(map(str.strip, old.lines[line : first_line(node) - 1]))
        if runnable(old.code).split("\n")[node.lineno - 1] != old.lines[node.lineno - 1]:
            return True
        return not apart and getattr(node, "name", None) in self._target

    def of_demo(self, texts: tuple[str, str]) -> Iterator[Effect]:
        """Statements that only show the code off are never run, so any change to them counts."""
        old, new = (
            [
                line.strip()
                for line, kept in zip(text.split("\n"), runnable(text).split("\n"), strict=False)
                if line != kept
            ]
            for text in texts
        )
        squeezed = ["".join("".join(each).split()).replace('"', "'") for each in (old, new)]
        if old and squeezed[0] != squeezed[1]:
            asked = self._asked
            counts = not (asked.gained or (self._everything and not asked.scope.keeps_behaviour))
            end = len(texts[1])
            lines = [
                line
                for line, kept in zip(texts[0].split("\n"), runnable(texts[0]).split("\n"), strict=False)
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

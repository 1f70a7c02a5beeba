"""Turns what was seen of a definition into effects on the user's original, and says which count."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from redraft.brief.request.code.scope import Scope
from redraft.code.engine.results import ChangedDefinition, Examination, Witness
from redraft.code.examine import target
from redraft.code.examine.undo import UndoEdits
from redraft.core.effects import Edit, Effect, EffectKind
from redraft.text.python.definitions import PROGRAM, Module, first_line, module_of
from redraft.text.python.source import runnable
from redraft.text.python.tree import PythonTree

Undo = tuple[Edit, ...]


@dataclass(frozen=True)
class Asked:
    """Holds what the request and the tests allow a change to do."""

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
    excused: frozenset[str] = frozenset()
    """A test that fails on the base and passes now runs the changed lines of these, each as "path:name"."""
    needs_names: bool = False
    """A request that names nothing asks for no difference."""
    has_request: bool = True


class Effects:
    """Makes the effects of each changed definition, with the edits that would undo it."""

    def __init__(self, files: Mapping[str, tuple[str, str]], found: Examination, asked: Asked) -> None:
        """Takes in `files` the original and the candidate of each file in which the target may lie."""
        self._files, self._asked = files, asked
        trees = [PythonTree({path: texts[side] for path, texts in files.items()}) for side in (0, 1)]
        modules = [module for texts in files.values() for text in texts if (module := module_of(text))]
        changed = {name for each in found.changes for name in (each.name, each.was)}
        called = _with_callees(modules, asked.called)
        named = target.named_in(modules, [asked.function] if asked.function else asked.scope.named)
        tested = {key.rpartition(":")[2] for key in asked.excused}
        self._everything = not (named or called or tested or asked.needs_names)
        self._target = target.with_helpers(trees, named | called, changed)
        self._exemplified = target.with_helpers(trees, called, changed)
        self._tested = target.with_helpers(trees, tested, changed)
        self._steady = target.named_in(modules, asked.scope.steady)
        self._timed = target.with_helpers(trees, set(asked.timed), changed)
        self._undo_edits: dict[str, UndoEdits | None] = {}

    def of(self, change: ChangedDefinition) -> Iterator[Effect]:
        """Gives one definition's effects. An `undo` counts from the start of its file."""
        names = {change.name, change.was or change.name}
        inside, justified, wanted = self._standing(change)
        undo = self._undo(change)
        if change.crash:
            yield _shown("crash", change, change.crash, True, undo)
        elif change.difference and not (change.facts and change.kind != "function"):
            yield _shown("changed", change, change.difference, not wanted, undo)
            yield from (_shown("changed", change, each, not wanted, undo) for each in change.also)
        yield from self._of_facts(change, names, wanted, undo)
        is_needed = wanted or bool(names & self._timed)
        yield from self._of_gaps(change, justified or bool(names & self._tested), () if is_needed else undo)
        yield from self._of_losses(change, inside or bool(names & self._tested), undo)

    def undo_unless_wanted(self, change: ChangedDefinition) -> Undo:
        return () if self._standing(change)[-1] else self._undo(change)

    def _standing(self, change: ChangedDefinition) -> tuple[bool, bool, bool]:
        """Says whether it is in the target, whether a gain justifies it, and whether it may differ."""
        names = {change.name, change.was or change.name}
        inside = self._everything or bool(names & self._target)
        justified = self._is_justified(change, names, inside)
        is_asked = inside and not self._asked.scope.keeps_behaviour and not names & self._steady
        return inside, justified, justified or is_asked

    def _undo(self, change: ChangedDefinition) -> Undo:
        undo_edits = self._undo_edits_of(change.path)
        return undo_edits.definition(change.name, change.was) if undo_edits and change.name else ()

    def _is_justified(self, change: ChangedDefinition, names: set[str], inside: bool) -> bool:
        """Tells whether a test or an example that newly passes allows a definition to differ.

        A test excuses a function only if it runs its changed lines. What only serves one goes with it.
        """
        asked = self._asked
        if f"{change.path}:{change.name}" in asked.excused or names & self._exemplified:
            return True
        has_own_results = change.kind == "function" and change.status == "edited"
        if names & self._tested and not has_own_results:
            return True
        is_unplaced = self._everything or (inside and not (asked.excused or asked.called))
        return asked.gained and (is_unplaced or (inside and not asked.scope.keeps_behaviour))

    def _undo_edits_of(self, path: str) -> UndoEdits | None:
        if path not in self._undo_edits:
            old, new = map(module_of, self._files[path]) if path in self._files else (None, None)
            self._undo_edits[path] = UndoEdits(old, new) if old and new else None
        return self._undo_edits[path]

    def _of_facts(
        self, change: ChangedDefinition, names: set[str], wanted: bool, undo: Undo
    ) -> Iterator[Effect]:
        asked = self._asked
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

    def _of_gaps(self, change: ChangedDefinition, justified: bool, undo: Undo) -> Iterator[Effect]:
        for gap in change.gaps:
            excused = gap.only_raises or justified or (self._asked.gained and change.kind == "module")
            yield Effect(
                kind="untested",
                counts=not excused,
                where=change.name,
                detail=gap.why,
                lines=gap.lines,
                undo=() if gap.only_raises else undo,
            )

    def _of_losses(self, change: ChangedDefinition, inside: bool, undo: Undo) -> Iterator[Effect]:
        """Yields an effect for each comment, docstring or licence that was lost.

        With no request, the author is taken to mean each loss but that of a licence.
        """
        asked, undo_edits = self._asked, self._undo_edits_of(change.path)
        for loss in change.losses:
            if loss.what not in asked.scope.may_lose:
                between = not change.name and loss.what == "comments"
                beside = between and all(self._is_free(change.path, line) for line in loss.lines)
                is_free = (
                    inside or beside or loss.about in self._target | self._tested or not asked.has_request
                )
                counts = not is_free or loss.what == "licence header"
                back = undo_edits.loss(change.name, loss, change.was) if undo_edits else ()
                share = "some of its" if loss.what.endswith("s") else "its"
                detail = f"{change.name or 'the file'} lost {share} {loss.what}"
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
        """Tells whether a comment between definitions is about the target, or about a demo."""
        old = module_of(self._files[path][0]) if path in self._files else None
        if not old or not old.tree.body:
            return False
        node = next((each for each in old.tree.body if (each.end_lineno or 0) >= line), old.tree.body[-1])
        apart = line < node.lineno and not all(map(str.strip, old.lines[line : first_line(node) - 1]))
        if runnable(old.code).split("\n")[node.lineno - 1] != old.lines[node.lineno - 1]:
            return True
        return not apart and getattr(node, "name", None) in self._target | self._tested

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


def _with_callees(modules: list[Module], called: frozenset[str]) -> set[str]:
    """Gives the definitions of these names, and all that they use."""
    parts = (part for module in modules for part in module.parts.values() if called and part.kind != "import")
    uses = {part.name: {name.lstrip(".") for name in part.reads} for part in parts}
    names = set(called)
    while more := {each for name in target.named_in(modules, names) for each in uses[name]} - names:
        names |= more
    return target.named_in(modules, names)


def _shown(
    kind: EffectKind, change: ChangedDefinition, witness: Witness, counts: bool, undo: tuple[Edit, ...]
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

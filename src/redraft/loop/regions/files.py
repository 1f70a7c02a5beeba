"""Defines the region for several files or one large one: a model sees the parts that matter, and answers with
edits.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple, Self

from redraft.brief.request import intent_of
from redraft.core import bundle, history, window
from redraft.core.record import Run
from redraft.core.task import Task
from redraft.core.versions import Span, Version, effects_of
from redraft.files.editing.edits import is_small
from redraft.files.editing.excerpts import Clues, Excerpts
from redraft.files.editing.new_files import listed
from redraft.loop.regions.whole import Region
from redraft.text.document.vocabulary import bare_words
from redraft.text.suffixes import language_of_file


class _Allowance(NamedTuple):
    """This says how many tokens of the files a model is shown."""

    whole_files: int
    """Files that take no more than this are shown whole."""
    enough: int
    more: int
    most: int
    outline: int


_ALLOWANCE = _Allowance(whole_files=3_000, enough=5_000, more=3_000, most=40_000, outline=2_500)
# A small model reads slowly, and copies what it is shown.
_SMALL_ALLOWANCE = _Allowance(whole_files=0, enough=250, more=0, most=1_500, outline=40)
_LONGEST_EDITS = 2_500
_BLOCK = "<<<<<<< SEARCH\nexact lines, enough to be unique\n=======\nthe new lines\n>>>>>>> REPLACE"


def languages(task: Task, text: str = "") -> dict[str, str]:
    """Maps the name of each draft, and of each file that the version `text` creates, to its language."""
    if task.drafts:
        names = bundle.names(task, text) if text else [draft.name for draft in task.drafts]
        return {name: language_of_file(name) or "text" for name in names}
    return {task.draft.name if task.draft else "": task.language or "text"}


@dataclass(frozen=True, slots=True)
class FilesRegion(Region):
    task: Task | None = None
    """This is set if the task has several drafts."""
    touched: frozenset[str] = frozenset()
    """Of several files, these are the ones that any version so far has changed."""

    @classmethod
    def of(cls, run: Run) -> Self | None:
        """Returns this region if the task has several drafts or a large one, and otherwise None."""
        task = run.task
        if not task.drafts:
            return cls() if task.draft and not is_small(task.draft.text) else None
        first = run.versions[0].text
        changed = {name for version in run.versions[1:] for name in bundle.changed(task, first, version.text)}
        return cls(task=task, touched=frozenset(changed))

    def text(self, version: Version) -> str:
        """Returns the files that have been changed so far as one text, or the first few if none has."""
        if self.task is None:
            return version.text
        files = bundle.files(self.task, version.text)
        names = [name for name in files if name in self.touched] or list(files)[:5]
        return bundle.pack({name: files[name] for name in names}).lstrip("\n")

    def shown(self, run: Run, version: Version) -> str:
        """Returns small files whole for a prompt, and of larger ones the parts that matter and an outline."""
        task = run.task
        allowance = _SMALL_ALLOWANCE if run.progress.profile.small else _ALLOWANCE
        excerpts = Excerpts(bundle.files(task, version.text), languages(task, version.text))
        most = min(window.size(run) * window.SOURCE_SHARE, allowance.most)
        if window.tokens(version.text) <= min(allowance.whole_files, most):
            pieces = excerpts.everything()
        else:
            changed = excerpts.unlike(bundle.files(task, run.versions[0].text))
            enough = min(allowance.enough, most)
            pieces = excerpts.chosen(
                _clues(run, version), changed, enough=enough, more=allowance.more, most=most
            )
        return excerpts.shown(pieces, min(allowance.outline, most / 4))

    @staticmethod
    def asked_to_see(run: Run, version: Version, names: list[str]) -> str:
        """Returns the files or definitions that a model asked for by name, for its next prompt."""
        excerpts = Excerpts(bundle.files(run.task, version.text), languages(run.task, version.text))
        return excerpts.shown(excerpts.named(names, window.size(run) * window.DRAFT_SHARE))

    def beside(self, run: Run, version: Version, other: Version) -> str:
        """Returns only the parts in which a version differs from the other, for a judge."""
        files, others = (bundle.files(run.task, each.text) for each in (version, other))
        excerpts = Excerpts(files, languages(run.task, version.text))
        shown = excerpts.shown(excerpts.with_owners(excerpts.unlike(others)))
        return f"Only where the two differ.\n{shown or 'It has nothing that the other lacks.'}"

    def tokens(self, run: Run, version: Version) -> int:
        return min(window.tokens(self.shown(run, version)), _LONGEST_EDITS)

    def form(self, run: Run) -> str:
        """Returns the instruction on how to reply with edits to these files."""
        kinds, several = set(languages(run.task).values()), bool(run.task.drafts)
        parts = ["Reply with your edits alone, never with code that stays as it is."]
        if several:
            parts.append("Put the path of its file on the line before each block.")
        if run.task.folders:
            parts.append(f"To add a source file in {listed(run.task.folders)}, give its path and whole text.")
        elif several:
            parts.append("Only these files can change.")
        if "python" in kinds:
            parts.append(
                "Give each function that you change or add in full, in a ```python block, with any new "
                "import. Put a method under its `class` line."
            )
        if kinds != {"python"} or not run.progress.profile.small:
            other = "To remove code or make any other change, use" if "python" in kinds else "Give each as"
            parts.append(f"{other} a block like this:\n{_BLOCK}\n")
        if not run.progress.profile.small:
            parts.append("To see more first, reply with one line alone: SHOW, then paths or names.")
        return " ".join(parts)

    def replaced(self, run: Run, base: Version, new: str) -> tuple[str, tuple[Span, ...]]:
        return new, ()


def _clues(run: Run, version: Version) -> Clues:
    """Gathers the words and names of the request, the critique and the failures, by which parts are chosen to
    show.
    """
    intent, critique = intent_of(run.task).code, version.critique
    advice = " ".join(f"{each.issue} {each.suggestion}" for each in (critique.problems if critique else ()))
    asked = intent.words.union(bare_words(advice))
    names = {word for word in asked if re.search(r"_|[a-z][A-Z]", word)}
    names.update(intent.functions, re.findall(r"(\w+)[(`]", advice))
    if len(intent.may_drop) < 8:
        names |= intent.may_drop
    failing = history.unmet(version)
    effects = (effect for effect in effects_of(version) if effect.counts)
    said = [*(f"{f.check}\n{f.detail}\n{f.test_source}" for f in failing[:20]), *(e.detail for e in effects)]
    quotes = tuple(quote for finding in failing for quote in finding.quotes)
    return Clues(asked, frozenset(names), intent.may_drop, "\n".join(said), quotes)

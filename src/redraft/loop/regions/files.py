"""Several files, or one large one: a model is shown the parts that matter, and answers with edits."""

import re
from dataclasses import dataclass
from typing import Self

from redraft.brief.request import intent_of
from redraft.core import bundle, history, window
from redraft.core.record import Run
from redraft.core.task import Task
from redraft.core.versions import Span, Version
from redraft.files.editing.edits import is_small
from redraft.files.editing.excerpts import Clues, Excerpts
from redraft.files.editing.new_files import listed
from redraft.loop.regions.whole import Region
from redraft.text.document.vocabulary import bare_words
from redraft.text.suffixes import language_of_file

# In tokens, for most models and for a small one, which reads slowly and copies what it is shown.
_ENOUGH, _MORE, _OUTLINE, _ALL_IF = (5_000, 250), (3_000, 0), (2_500, 40), (3_000, 0)
_MOST, _LONGEST_EDITS = (40_000, 1_500), 2_500
_BLOCK = "<<<<<<< SEARCH\nexact lines, enough to be unique\n=======\nthe new lines\n>>>>>>> REPLACE"


def languages(task: Task, text: str = "") -> dict[str, str]:
    """Of each draft, and of each file that the version `text` creates, by its name."""
    if task.drafts:
        names = bundle.names(task, text) if text else [draft.name for draft in task.drafts]
        return {name: language_of_file(name) or "text" for name in names}
    return {task.draft.name if task.draft else "": task.language or "text"}


@dataclass(frozen=True, slots=True)
class FilesRegion(Region):
    task: Task | None = None
    """If it has several drafts."""
    touched: frozenset[str] = frozenset()
    """Of several files, those that any version so far has changed."""

    @classmethod
    def of(cls, run: Run) -> Self | None:
        task = run.task
        if not task.drafts:
            return cls() if task.draft and not is_small(task.draft.text) else None
        first = run.versions[0].text
        changed = {name for version in run.versions[1:] for name in bundle.changed(task, first, version.text)}
        return cls(task=task, touched=frozenset(changed))

    def text(self, version: Version) -> str:
        if self.task is None:
            return version.text
        files = bundle.files(self.task, version.text)
        names = [name for name in files if name in self.touched] or list(files)[:5]
        return bundle.pack({name: files[name] for name in names}).lstrip("\n")

    def shown(self, run: Run, version: Version) -> str:
        task, small = run.task, run.progress.profile.small
        excerpts = Excerpts(bundle.files(task, version.text), languages(task, version.text))
        most = min(window.size(run) * window.SOURCE_SHARE, _MOST[small])
        clues, changed = _clues(run, version), excerpts.unlike(bundle.files(task, run.versions[0].text))
        if window.tokens(version.text) <= min(_ALL_IF[small], most):
            pieces = excerpts.everything()
        else:
            pieces = excerpts.chosen(
                clues, changed, enough=min(_ENOUGH[small], most), more=_MORE[small], most=most
            )
        return excerpts.shown(pieces, min(_OUTLINE[small], most / 4))

    @staticmethod
    def asked_to_see(run: Run, version: Version, names: list[str]) -> str:
        excerpts = Excerpts(bundle.files(run.task, version.text), languages(run.task, version.text))
        return excerpts.shown(excerpts.named(names, window.size(run) * window.DRAFT_SHARE))

    def beside(self, run: Run, version: Version, other: Version) -> str:
        files, others = (bundle.files(run.task, each.text) for each in (version, other))
        excerpts = Excerpts(files, languages(run.task, version.text))
        shown = excerpts.shown(excerpts.with_owners(excerpts.unlike(others)))
        return f"Only where the two differ.\n{shown or 'It has nothing that the other lacks.'}"

    def tokens(self, run: Run, version: Version) -> int:
        return min(window.tokens(self.shown(run, version)), _LONGEST_EDITS)

    def form(self, run: Run) -> str:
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
    intent, critique = intent_of(run.task).code, version.critique
    advice = " ".join(f"{each.issue} {each.suggestion}" for each in (critique.problems if critique else ()))
    asked = intent.words.union(bare_words(advice))
    names = {word for word in asked if re.search(r"_|[a-z][A-Z]", word)}
    names.update(intent.functions, re.findall(r"(\w+)[(`]", advice))
    if len(intent.may_drop) < 8:
        names |= intent.may_drop
    failing = history.unmet(version)
    effects = (effect for effect in (version.contrast.effects if version.contrast else ()) if effect.counts)
    said = [*(f"{f.check}\n{f.detail}\n{f.test_source}" for f in failing[:20]), *(e.detail for e in effects)]
    quotes = tuple(quote for finding in failing for quote in finding.quotes)
    return Clues(asked, frozenset(names), intent.may_drop, "\n".join(said), quotes)

"""The parts of some files that matter to a request, and an outline of the rest."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath

from redraft.core import window
from redraft.core.quoting import join, material
from redraft.files.editing.edits import is_small
from redraft.files.editing.pieces import SourcePiece, pieces_of
from redraft.text.document.vocabulary import bare_words

_DEPTH, _MOST_NAMESAKES, _MOST_CALLERS = 3, 3, 6
_LEAST_OUTLINE = 100
_LOCATION = r"([\w./-]{1,200}\.\w{1,5})(?::|\", line )(\d{1,6})"


@dataclass(frozen=True, slots=True)
class Clues:
    asked: frozenset[str]
    """These are the words of the request and of the critique. One that is plain English may be a name by
    chance.
    """
    names: frozenset[str]
    """These asked words are plainly names."""
    renamed: frozenset[str]
    """These are names whose every use may have to change."""
    failures: str
    """This is what the failing checks say, with their tests."""
    quotes: tuple[str, ...]
    """These are lines that a check found at fault."""


class Excerpts:
    """This chooses which pieces of some files to show a model, within a budget of tokens."""

    def __init__(self, files: Mapping[str, str], languages: Mapping[str, str]) -> None:
        self._files, self._languages = files, languages
        self._of = {name: pieces_of(name, text, languages[name] == "python") for name, text in files.items()}
        self._all = [piece for pieces in self._of.values() for piece in pieces]
        self._named: dict[str, list[SourcePiece]] = defaultdict(list)
        for piece in self._all:
            for name in piece.names:
                self._named[name].append(piece)

    def everything(self) -> list[SourcePiece]:
        return self._all

    def unlike(self, others: Mapping[str, str]) -> list[SourcePiece]:
        """Lists the pieces that another version of the files does not have."""
        found = []
        for name, pieces in self._of.items():
            other = others.get(name, "")
            if other != self._files[name]:
                known = {p.text.strip() for p in pieces_of(name, other, self._languages[name] == "python")}
                found += [piece for piece in pieces if piece.text.strip() not in known]
        return found

    def chosen(
        self, clues: Clues, changed: list[SourcePiece], *, enough: float, more: float, most: float
    ) -> list[SourcePiece]:
        """Chooses the pieces to show: those that changed or that the clues point at, and then their
        neighbours.

        Budgets in tokens: `enough` of what the clues lead to, and `more` that only shares their words.

        Names do not lead through tables and callbacks. With no clue at all, the budget is `most`.
        """
        sure = [*self._pointed_at(clues), *self._defining(clues.names)]
        sure += [piece for piece in self._all if piece.words & clues.renamed & clues.names]
        seeds = list(dict.fromkeys([*changed, *sure, *self._defining(clues.asked)]))
        wanted = [*seeds, *self._reached(seeds), *self._callers(seeds)]
        paths = {piece.path for piece in wanted}
        classes = {(piece.path, piece.start) for piece in self.with_owners(seeds)}
        # Their fields and docstrings, which can be far longer than the method at fault.
        wanted += [p for p in self._all if (p.path, p.owner) in classes and "(" not in p.signature]
        wanted += [piece for piece in self._all if piece.is_import and piece.path in paths]
        taken = self._filled({}, [*changed, *sure], most, whole_files=False)
        taken = self._filled(taken, wanted, enough if sure else most)
        room = min(sum(taken.values()) + more, most) if sure else most
        return list(self._filled(taken, self._by_words(clues, all_of_them=not sure), room))

    def named(self, names: Iterable[str], most: float) -> list[SourcePiece]:
        """Finds the files and the definitions that a model asked to see."""
        wanted = []
        for name in names:
            file = [piece for piece in self._all if f"/{piece.path}".endswith(f"/{name}")]
            wanted += file or self._defining(bare_words(name))
        return list(self._filled({}, wanted, most))

    def _filled(
        self,
        taken: dict[SourcePiece, int],
        wanted: list[SourcePiece],
        room: float,
        *,
        whole_files: bool = True,
    ) -> dict[SourcePiece, int]:
        """Adds to `taken` each wanted piece that still fits, with its tokens. A small file comes whole if it
        can.
        """
        size = sum(taken.values())
        for piece in dict.fromkeys(wanted):
            whole = self._of[piece.path] if whole_files and is_small(self._files[piece.path]) else ()
            for group in filter(None, (whole, self.with_owners([piece]))):
                costs = {each: window.tokens(each.text) for each in group if each not in taken}
                if size + sum(costs.values()) <= room:
                    taken |= costs
                    size += sum(costs.values())
                    break
        return taken

    def with_owners(self, pieces: Iterable[SourcePiece]) -> list[SourcePiece]:
        """Returns the pieces, followed by those that open the classes that they are in."""
        found = list(pieces)
        for piece in found:
            found += [each for each in self._of[piece.path] if each.start == piece.owner]
        return found

    def shown(self, pieces: Iterable[SourcePiece], outline_tokens: float = 0) -> str:
        """Writes these pieces for a prompt, file by file, with an outline of the rest if there are tokens for
        it.
        """
        taken, parts = set(pieces), []
        for name, own in self._of.items():
            if seen := [piece for piece in own if piece in taken]:
                title = f"{name or 'The draft'}{'' if len(seen) == len(own) else ', in part'}:"
                parts.append(
                    f"{title}\n{material(_joined(seen, own[-1].end), 'draft', self._languages[name])}"
                )
        return join(*parts, outline_tokens and self._outline(taken, outline_tokens))

    def _outline(self, taken: set[SourcePiece], room: float) -> str:
        """Lists what is not shown: signatures if they fit, else names, else as many as do."""
        near = {piece.path for piece in taken}
        left = {
            name: [piece.signature for piece in self._of[name] if piece.signature and piece not in taken]
            for name in sorted(self._of, key=lambda name: name not in near)
            if not taken.issuperset(self._of[name])
        }
        for cut in ("\n", "("):
            lines = (
                f"{name or 'The draft'}: {'; '.join(each.partition(cut)[0] for each in listed)}".rstrip(": ")
                for name, listed in left.items()
            )
            if window.tokens(text := "\n".join(lines)) <= room:
                return text and f"Not shown:\n{text}"
        if room < _LEAST_OUTLINE:
            return ""
        return f"Not shown:\n{text[: int(room * window.BYTES_PER_TOKEN)].rpartition(';')[0]}; and more"

    def _pointed_at(self, clues: Clues) -> Iterator[SourcePiece]:
        """Yields the pieces that a failure's line numbers, quotations or names point at."""
        for path, line in re.findall(_LOCATION, clues.failures):
            own = (p for p in self._all if p.path and f"/{path}".endswith(f"/{p.path}"))
            yield from (piece for piece in own if piece.start < int(line) <= piece.end)
        for quote in clues.quotes:
            holders = [piece for piece in self._all if quote in piece.text]
            yield from holders if len(holders) <= _MOST_NAMESAKES else ()
        # The messages are English too, so only what is called or looked up counts.
        used = re.findall(r"(\w+)[(\[]|\.(\w+)|\b([A-Z_]{2,}|\w*_\w+)\b", clues.failures)
        yield from self._defining({name for names in used for name in names})

    def _defining(self, words: Iterable[str]) -> list[SourcePiece]:
        """Finds the pieces that define these words. Of many methods with one name, the class must be named
        too.
        """
        said, found = set(words), []
        for word in sorted(said & self._named.keys()):
            pieces = [piece for piece in self._named[word] if not piece.is_import]
            owned = [p for p in pieces if any(each.names & said for each in self.with_owners([p])[1:])]
            found += owned or (pieces if len(pieces) <= _MOST_NAMESAKES else [])
        return found

    def _reached(self, seeds: list[SourcePiece]) -> Iterator[SourcePiece]:
        """Yields the definitions that the seeds use, and those that they use in turn, a few levels deep."""
        seen = set(seeds)
        for _ in range(_DEPTH):
            words = {"__init__"}.union(*(piece.words for piece in self.with_owners(seeds)))
            classes = {(piece.path, each) for piece in seeds for each in (piece.start, piece.owner)}
            seeds = [
                piece
                for piece in self._defining(words)
                if piece not in seen
                and ("__init__" not in piece.names or (piece.path, piece.owner) in classes)
            ]
            seen.update(seeds)
            yield from seeds

    def _callers(self, seeds: list[SourcePiece]) -> list[SourcePiece]:
        names = {name for piece in seeds for name in piece.names if not name.startswith("__")}
        return [piece for piece in self._all if piece.words & names and piece not in seeds][:_MOST_CALLERS]

    def _by_words(self, clues: Clues, *, all_of_them: bool) -> list[SourcePiece]:
        """Ranks the pieces: first those that a clue names, and then by the request's rarer words in each."""
        mentioned = clues.asked.union(bare_words(clues.failures))
        said = {word.lower()[:5] for word in clues.asked if len(word) > 3}
        texts = {piece: piece.text.lower() for piece in self._all}
        shared = {piece: {word for word in said if word in text} for piece, text in texts.items()}
        counts = Counter(word for words in shared.values() for word in words)
        named = set(self._defining(mentioned))

        def claim(piece: SourcePiece) -> float:
            by_name = (piece in named) + (len(self._of) > 1 and PurePath(piece.path).stem in mentioned)
            return 100 * by_name + sum(math.log(len(self._all) / counts[word]) for word in shared[piece])

        return [
            piece for piece in sorted(self._all, key=claim, reverse=True) if all_of_them or claim(piece) > 2
        ]


def _joined(pieces: list[SourcePiece], last: int) -> str:
    """Joins pieces of one file, with a ⋮ where lines are left out and that would not be plain."""
    lines, at, whole = [], 0, True
    for piece in pieces:
        if piece.start > at and not (whole and piece.whole):
            lines.append("⋮")
        lines.append(piece.text)
        at, whole = piece.end, piece.whole
    if at < last and not whole:
        lines.append("⋮")
    return "\n".join(lines).strip("\n")

"""The signs that need no English: two words that changed places, and a plain negation."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from redraft.checks.meaning.signs import Sign
from redraft.checks.sentences.wording import Wording
from redraft.document.language import likeliest_languages
from redraft.document.vocabulary import vocabulary

_ARTICLES = vocabulary("the a an")
# What these join may stand in any order.
_JOINERS = vocabulary("and or but nor while und oder et ou y o e i oraz lub en")
# German, French, Spanish, Italian, Portuguese, Dutch, Swedish, Polish and Russian.
_NEGATIONS = vocabulary(
    "nicht kein keine keinen keiner keinem nie niemals nichts ohne pas jamais aucun aucune rien sans nunca "
    "ningún ninguna nada sin non mai nessun nessuna senza não nenhum sem niet geen nooit zonder inte ingen "
    "aldrig utan nigdy bez brak не нет никогда без"
)


def exchanged(old: Wording, new: Wording) -> Iterator[Sign]:
    """Two words, each of which now has the other's neighbour: "by Friday ... on Monday" and its reverse."""
    for way in (1, -1):
        before, after = _neighbours(old, way), _neighbours(new, way)
        moved: dict[tuple[str, str], str] = {}
        for word, beside in before.items():
            now = after.get(word, set())
            if len(beside) == len(now) == 1 and beside != now:
                (was,), (became,) = beside, now
                if other := moved.get((became, was)):
                    yield Sign("exchange", old.as_written(other), old.as_written(word))
                    return
                moved[was, became] = word


def negated(old: Wording, new: Wording) -> Iterator[Sign]:
    """For text that is not English: only one version denies anything, and what it denies is in both."""
    # In Portuguese, "no" is "in the".
    words = _NEGATIONS | ({"no"} if "pt" not in likeliest_languages(f"{old.text} {new.text}") else set())
    for side, other in ((old, new), (new, old)):
        places = [at for at, word in enumerate(side.words) if word in words]
        if places and words.isdisjoint(other.words):
            denied = side.terms_in(side.clauses[places[0]]) - {side.stems[at] for at in places}
            if len(denied & other.terms) > len(denied) / 2:
                word = side.words[places[0]]
                yield Sign("negation", word * (side is old), word * (side is new))


def _neighbours(sentence: Wording, way: int) -> dict[str, set[str]]:
    """What stands on one side of each word that carries content."""
    words = [pair for pair in zip(sentence.words, sentence.stems, strict=True) if pair[0] not in _ARTICLES]
    found = defaultdict(set)
    for (word, stem), (beside, its_stem) in pairwise(words[::way]):
        if stem and beside[0].isalnum() and beside not in _JOINERS:
            found[word].add(its_stem or beside)
    return found

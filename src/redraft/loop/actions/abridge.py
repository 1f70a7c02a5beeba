"""Shows a second version of a text without repeating what the first has just said."""

import re

from redraft.text.document.vocabulary import bare_words

_SHORTEST_SKIPPED = 160


def without_unchanged(old: str, new: str, name: str) -> str:
    """Returns the new text with only the first and last sentence of each long run that the old one has too.

    `name` is what the prompt calls the old text.
    """
    runs: list[list[str]] = [[]]
    for sentence in re.findall(r"(?s).+?(?:[.!?][\"”’]?\s+|。\s*|\n\s*\n|\Z)", new):
        if "".join([*runs[-1], sentence]).strip() in old:
            runs[-1].append(sentence)
            continue
        runs.append([sentence])
        if sentence.strip() not in old:
            # A changed sentence is a run of its own.
            runs.append([])
    return "".join(_abridged(run, name) for run in runs)


def _abridged(run: list[str], name: str) -> str:
    """Joins a run of unchanged sentences, with a note in place of its middle if that is long."""
    if len(run) > 1 and not bare_words(run[0]):
        return run[0] + _abridged(run[1:], name)
    skipped = "".join(run[1:-1])
    if len(skipped) < _SHORTEST_SKIPPED:
        return "".join(run)
    gap = skipped[len(skipped.rstrip()) :]
    return f"{run[0]}[The sentences between these two are as in {name}.]{gap}{run[-1]}"

"""Search and replace, forgiving of white space and of nothing else."""

from collections.abc import Callable

from redraft.core.quoting import material

_MOST_QUOTED, _AROUND = 30, 2


class EditError(Exception):
    """An edit cannot be made. The message is worded for the model, to ask it again."""


def replaced(text: str, old: str, new: str) -> str:
    """Replaces `old`, which must be found once, whatever its indentation. An empty one adds to the end."""
    if not old.strip():
        if text and not text.endswith("\n"):
            text += "\n"
        return text + new.rstrip("\n") + "\n"
    lines, wanted = text.split("\n"), [line for line in old.split("\n") if line.strip()]
    places = _places(lines, wanted)
    if not places and text.count(old.strip()) == 1:
        return text.replace(old.strip(), new.strip())
    first = wanted[0].strip()[:80]
    if (count := len(places) or text.count(old.strip())) > 1:
        raise EditError(
            f"The SEARCH text that starts `{first}` is in {count} places. Add lines that tell which."
        )
    if not places:
        closest = material(nearest(text, old)[1], "file", "")
        raise EditError(
            f"The SEARCH text that starts `{first}` is not there.\nThe nearest lines are:\n{closest}\n"
        )
    rows = places[0]
    indents = {_indent(said): _indent(lines[row]) for said, row in zip(wanted[::-1], rows[::-1], strict=True)}
    lines[rows[0] : rows[-1] + 1] = [_reindented(line, indents) for line in _trimmed(new, like=old)]
    return "\n".join(lines)


def has_place(text: str, old: str) -> bool:
    """Says whether the text to search for is in a file, whatever its indentation."""
    wanted = [line for line in old.split("\n") if line.strip()]
    return (
        bool(wanted) and wanted[0].strip() in text and bool(_places(text.split("\n"), wanted) or old in text)
    )


def nearest(text: str, old: str) -> tuple[float, str]:
    """Finds the lines of a text that come closest to `old`. Returns their likeness, up to 100, and them."""
    from rapidfuzz import fuzz, process

    lines, wanted = text.split("\n"), [line.strip()[:200] for line in old.strip().split("\n")][:_MOST_QUOTED]
    bare = [line.strip()[:200] for line in lines]
    stretches = ["\n".join(bare[start : start + len(wanted)]) for start in range(len(bare))]
    _, likeness, start = process.extractOne("\n".join(wanted), stretches, scorer=fuzz.ratio) or ("", 0, 0)
    shown = lines[max(start - _AROUND, 0) : start + len(wanted) + _AROUND]
    return likeness, "\n".join(line[:300] for line in shown)


def _places(lines: list[str], wanted: list[str]) -> list[list[int]]:
    """Finds the rows of each match, blank lines aside. Indentation is ignored only if nothing matches with
    it.
    """
    rows = [row for row, line in enumerate(lines) if line.strip()]
    ways: tuple[Callable[[str], str], ...] = (str.rstrip, str.strip)
    for plain in ways:
        have, want = [plain(lines[row]) for row in rows], list(map(plain, wanted))
        starts = [at for at, line in enumerate(have) if line == want[0] and have[at : at + len(want)] == want]
        if starts:
            return [rows[at : at + len(want)] for at in starts]
    return []


def _trimmed(new: str, like: str) -> list[str]:
    """Returns the new lines, without as many blank ones at each end as the searched text has.

    The blank lines around a match stay in the file, so as many go from what replaces it.
    """
    lines, old = new.split("\n") if new else [], like.split("\n")
    for end in (0, -1):
        while lines and not old[end].strip() and not lines[end].strip():
            del lines[end], old[end]
    return lines


def _reindented(line: str, indents: dict[str, str]) -> str:
    """Changes a line's indentation from the model's to the file's, by the longest match in `indents`."""
    said = max((each for each in indents if line.startswith(each)), key=len, default=None)
    return line if said is None or not line.strip() else indents[said] + line[len(said) :]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]

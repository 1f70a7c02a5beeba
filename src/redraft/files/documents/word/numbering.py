"""The numbers of clauses and list items. A file holds only the rules for them, so they are counted here."""

import re
from typing import NamedTuple

from redraft.files.documents.word.markup import Element, W, is_on, value
from redraft.files.documents.word.styles import Styles

BULLET = "-"
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")),
    *((10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


class _ListRules(NamedTuple):
    """This says how one list is numbered: its levels, and what it overrides of its scheme, each by depth."""

    levels: dict[str, Element]
    overrides: dict[str, Element]

    def start(self, depth: int) -> int:
        overridden = value(self.overrides.get(str(depth)), "startOverride")
        return int(overridden or value(self.levels.get(str(depth)), "start") or 0)


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {} if root is None else _by(root, "num", "numId")
        self._schemes = {} if root is None else _by(root, "abstractNum", "abstractNumId")
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()
        self.approximate = False
        """This says whether a number that Word spells in some other way was given in digits."""

    def label(self, paragraph: Element) -> str:
        """Returns a paragraph's number or bullet. This counts it, so each must be passed once, in order."""
        name = self._styles.setting(paragraph, "pPr/numPr/numId")
        if name is None or (scheme := self._scheme(name)) is None:
            is_item = self._styles.name(paragraph).startswith(("list bullet", "list number"))
            return BULLET if name != "0" and (name or is_item) else ""
        levels, overrides = _by(scheme, "lvl", "ilvl"), _by(self._lists[name], "lvlOverride", "ilvl")
        levels |= {key: own for key, holder in overrides.items() for own in holder.findall(f"{W}lvl")}
        rules = _ListRules(levels, overrides)
        style = value(paragraph, "pPr/pStyle")
        tied = (key for key, level in levels.items() if style and value(level, "pStyle") == style)
        depth = int(self._styles.setting(paragraph, "pPr/numPr/ilvl") or next(tied, 0))
        counts = self._counts.setdefault(scheme, {})
        self._count(counts, name, depth, rules)
        level = levels.get(str(depth))
        if level is None or value(level, "numFmt") == "bullet":
            return BULLET

        def spelled(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            form = None if is_on(value(level, "isLgl")) else value(levels.get(str(at)), "numFmt")
            return self._spelled(counts.get(at, rules.start(at)), form or "decimal")

        return re.sub(r"%([1-9])", spelled, value(level, "lvlText") or "").strip()

    def _count(self, counts: dict[int, int], name: str, depth: int, rules: _ListRules) -> None:
        """Counts one more item of the list `name`, and starts the levels below it afresh."""
        # Lists that share a scheme count on from one another, unless one says where it starts.
        if (name, depth) not in self._begun and value(rules.overrides.get(str(depth)), "startOverride"):
            counts.pop(depth, None)
        self._begun.add((name, depth))
        counts[depth] = counts[depth] + 1 if depth in counts else rules.start(depth)
        for above in range(min(depth, 9)):
            counts.setdefault(above, rules.start(above))
        for below in [at for at in counts if at > depth]:
            if depth < int(value(rules.levels.get(str(below)), "lvlRestart") or below):
                del counts[below]

    def _scheme(self, name: str) -> Element:
        """Returns the numbering scheme of the list of this id, following a link to a style."""
        scheme = self._schemes.get(value(self._lists.get(name), "abstractNumId") or "")
        for style in self._styles.lineage(value(scheme, "numStyleLink")):
            linked = self._lists.get(value(style, "pPr/numPr/numId") or "")
            return self._schemes.get(value(linked, "abstractNumId") or "")
        return scheme

    def _spelled(self, number: int, form: str) -> str:
        """Writes a list's number in one of Word's forms: digits, letters or Roman numerals."""
        if form == "none":
            return ""
        if form.endswith("Letter") and 0 < number < 4000:
            text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
        elif form.endswith("Roman") and 0 < number < 4000:
            text = ""
            for worth, letters in _ROMAN:
                text, number = text + letters * (number // worth), number % worth
        else:
            self.approximate |= not form.startswith("decimal")
            text = f"{number:02}" if form == "decimalZero" else str(number)
        return text.upper() if form.startswith("upper") else text


def _by(parent: Element, tag: str, key: str) -> dict[str, Element]:
    """Indexes the children of one tag by one of their attributes."""
    return {child.get(W + key): child for child in parent.findall(W + tag)}

"""What a paragraph or a run takes from its style."""

from collections.abc import Iterator

from redraft.files.documents.word.markup import Element, W, value


class Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(f"{W}styleId"): style for style in root.findall(f"{W}style")}

    def name(self, paragraph: Element) -> str:
        return (value(self._by_id.get(value(paragraph, "pPr/pStyle")), "name") or "").lower()

    def setting(self, owner: Element, path: str, attribute: str = "val") -> str | None:
        """Returns a setting of a paragraph or a run: its own, or that of the nearest style with one."""
        style = value(owner, "pPr/pStyle" if owner.tag == f"{W}p" else "rPr/rStyle")
        found = (value(holder, path, attribute) for holder in (owner, *self.lineage(style)))
        return next((setting for setting in found if setting is not None), None)

    def lineage(self, style: str | None) -> Iterator[Element]:
        """Yields the style of this id, and then each that it is based on."""
        seen = set()
        while style in self._by_id and style not in seen:
            seen.add(style)
            yield self._by_id[style]
            style = value(self._by_id[style], "basedOn")

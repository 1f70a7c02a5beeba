"""The parts of a text that are not prose, and that an edit leaves alone unless it is asked."""

from typing import NamedTuple

from redraft.document.parse import parse


class Part(NamedTuple):
    kind: str
    text: str


def protected_parts(text: str) -> list[Part]:
    document = parse(text)
    links = [text[slice(*found.target)] for found in document.inline if found.kind in ("link", "image")]
    links += [block.text for block in document.blocks if block.kind == "definition"]
    return [
        *([Part("front matter", document.front_matter)] if document.front_matter else []),
        *(
            Part("code", text[block.start : block.span[1]])
            for block in document.blocks
            if block.kind == "code"
        ),
        *(Part("link", target) for target in dict.fromkeys(links)),
    ]

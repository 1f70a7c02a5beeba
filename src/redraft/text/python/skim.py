"""Finds what a file may import or open without parsing it. That is many times quicker, and finds a few too
many.
"""

import re
from functools import lru_cache

from redraft.text.document.vocabulary import bare_words
from redraft.text.python.mentions import Import

_IMPORT = re.compile(
    r"(?m)(?:^|[:;])[ \t]*(?:from +(\.*)([\w.]*) +import *(\([^)]*|(?:.*\\\n)*.*)|import +(.*))"
)
_QUOTED = re.compile(r"""["']([\w.][\w./-]{1,120})(?=["':])""")
_BY_NAME = re.compile(r"import_module|__import__|iter_modules|walk_packages|resolve_name|lazy_loader")


@lru_cache(maxsize=4096)
def imports(source: bytes) -> tuple[Import, ...]:
    """Returns all that looks like an import in a file's bytes."""
    found: list[Import] = []
    for dots, module, names, plain in _IMPORT.findall(source.decode(errors="replace")):
        if plain:
            found += map(Import, re.findall(r"[\w.]+", plain))
        else:
            found.append(Import(module, len(dots), tuple(bare_words(re.sub(r"#.*", "", names)))))
    return tuple(found)


@lru_cache(maxsize=4096)
def quoted(source: bytes) -> frozenset[str]:
    """Returns the strings in a file's bytes that may name a module, a file or a folder."""
    return frozenset(_QUOTED.findall(source.decode(errors="replace")))


def imports_by_name(source: bytes) -> bool:
    """Tells whether a file seems to import modules whose names it works out."""
    return bool(_BY_NAME.search(source.decode(errors="replace")))

"""Reading the examples out of a request. A wrong reading is worse than none, so doubt means skipping."""

import builtins
import re
from dataclasses import replace
from itertools import islice

from redraft.brief.request.code.examples import in_code, in_prose
from redraft.brief.request.code.examples.example import Example, Found
from redraft.text.python.source import calls_in, parse
from redraft.text.python.values import same

__all__ = ["Example", "read_examples", "without_rules"]

MOST = 100
_ONE_TERM = r"(?i)\bn`?-?th\b|\b(?:returns?|computes?|calculates?) `?\w+\(n\)"
_MANY_TERMS = r"(?i)\b(?:first `?n\b|list of|generator|yields?\b|sum of (?:all|even|odd)|up to)"
_QUOTES = str.maketrans("“”‘’−\xa0", "\"\"''- ")


def read_examples(request: str, declared: list[str]) -> list[Example]:
    """Finds the example calls in a request, each with its expected result.

    `declared` holds the functions that the request names: calls of any other are then not examples.
    """
    found: list[Found] = []
    # Curly quotes may be data inside a string, so they count as quotes only at a second reading.
    for text in dict.fromkeys([request, request.translate(_QUOTES)]):
        for reader in (*in_code.READERS, *in_prose.READERS):
            for start, end, example in islice(reader(text), 5 * MOST):
                if len(found) < 5 * MOST and not any(start < e and s < end for s, e, _ in found):
                    origin = re.sub(r"\s*\n\s*", " ", request[start:end].strip())
                    found.append((start, end, replace(example, origin=origin)))
    examples = [example for _, _, example in sorted(found, key=lambda item: item[0])]
    examples = [example for example in examples if not _is_mathematics(example, request, declared)]
    # A list written for a linked list or a tree is notation, not the argument.
    notation = re.search(
        r"(?i)linked.list|ListNode|TreeNode|binary (?:search )?tree|stdin|standard input", request
    )
    return _consistent([e for e in examples if _on_topic(e, declared) and (e.source or not notation)])[:MOST]


def without_rules(examples: list[Example], required: int) -> list[Example]:
    """Drops "for n = 0, return 1" where the function takes more than `n`: that is a rule, not a call."""
    counts = [len(e.arguments.args) + len(e.arguments.kwargs) if e.arguments else 0 for e in examples]
    least = required or min((count for count, e in zip(counts, examples, strict=True) if e.name), default=0)
    return [
        example
        for example, count in zip(examples, counts, strict=True)
        if example.source or count >= least or not (example.arguments and example.arguments.kwargs)
    ]


def _is_mathematics(example: Example, request: str, declared: list[str]) -> bool:
    """Says whether what looks like an example is only mathematical notation.

    `F(1) = 1` defines a sequence, and is an example only if the function returns one term of it.
    """
    if not (example.typed and example.name) or isinstance(example.expected, list | tuple | str):
        return False
    if not re.search(r"\)`? ?(?:=[^=>]|->)", example.origin):
        return False
    recurrence = re.search(rf"\b{example.name}\([a-z]\) ?(?:=[^=]|->)", request)
    if example.name in declared:
        return bool(recurrence and re.search(_MANY_TERMS, request))
    one_term = re.search(_ONE_TERM, request) and not re.search(_MANY_TERMS, request)
    return bool(recurrence or example.name.isupper()) and not one_term


def _on_topic(example: Example, declared: list[str]) -> bool:
    """Says whether an example calls a function that the request is about, and not just a built-in one."""
    if not example.source:
        return True
    tree = parse(f"{example.setup}\n{example.source}")
    called = {name.partition(".")[0] for name in calls_in(tree)} if tree else set()
    if called & set(declared):
        return True
    own = {name for name in called if name and not hasattr(builtins, name)} - {"O", "math"}
    return bool(own) and not (declared and example.typed)


def _consistent(examples: list[Example]) -> list[Example]:
    """Drops repeated examples, and calls for which the request gives two answers."""
    groups: dict[str, list[Example]] = {}
    for example in examples:
        call = example.arguments.call(example.name) if example.arguments else example.source
        groups.setdefault(f"{example.setup}\n{call}", []).append(example)
    return [first for first, *rest in groups.values() if all(same(first.expected, e.expected) for e in rest)]

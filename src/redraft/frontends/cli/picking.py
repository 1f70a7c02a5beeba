"""Asking which changes to take, one at a time."""

import re
import sys

from redraft.core.errors import UsageError
from redraft.frontends.cli import output
from redraft.report.layout.change import change_receipt
from redraft.report.offer import Offer, OfferedChange
from redraft.report.terminal import print_receipt

_KEYS = (
    "y: take it. n: leave it. a: take it and the rest. d: leave it and the rest. k: go back. "
    "q: stop, and save nothing."
)


def parse_take(typed: str, offer: Offer) -> list[int]:
    """Returns the numbers of the changes that `--take` names."""
    count, typed = len(offer.changes), typed.strip().lower()
    if typed in ("all", "none"):
        return list(range(1, count + 1)) if typed == "all" else []
    taken: list[int] = []
    for part in typed.split(","):
        span = re.fullmatch(r"\s*([0-9]{1,6})\s*(?:-\s*([0-9]{1,6})\s*)?", part)
        if not span or int(span[2] or span[1]) < int(span[1]):
            raise UsageError(
                f"--take cannot read '{part[:40]}'. Give numbers such as 1,3-5, or all, or none."
            )
        taken += range(int(span[1]), int(span[2] or span[1]) + 1)
    return taken


def ask_which(offer: Offer) -> list[int] | None:
    """Asks about each change in turn, and returns the numbers of those taken, or None if the user quits."""
    count = len(offer.changes)
    answers: list[bool] = []
    while len(answers) < count:
        _show_change(offer, offer.changes[len(answers)])
        key = _key(offer, len(answers))
        if key == "q":
            return None
        if key == "k":
            del answers[-1:]
        elif key in ("y", "n"):
            answers.append(key == "y")
        else:
            answers += [key == "a"] * (count - len(answers))
    return [number for number, taken in enumerate(answers, 1) if taken]


def _show_change(offer: Offer, change: OfferedChange) -> None:
    console = output.console()
    console.print()
    print_receipt(console, change_receipt(offer, change, numbered=True))


def _key(offer: Offer, index: int) -> str:
    """Asks for a key until a valid one is typed. At the end of input it shows the rest, and raises."""
    while True:
        print("Take this change [y,n,a,d,k,q,?]? ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline() if sys.stdin else ""
        if not line:
            print(file=sys.stderr)
            for change in offer.changes[index + 1 :]:
                _show_change(offer, change)
            raise UsageError(
                "The answers ran out, so nothing was chosen. Name the changes, as in --take 1,3."
            )
        key = {"yes": "y", "no": "n"}.get(line.strip().lower(), line.strip().lower())
        if key in set("ynadkq"):
            return key
        output.tell(_KEYS)

"""Sets what a probe printed on one tree against what it printed on the other."""

import re
import time
from dataclasses import dataclass
from difflib import SequenceMatcher

from redraft.code.engine import noise
from redraft.code.examine.project_tests.messages import told
from redraft.code.tests.records import CaseFault, CaseResult
from redraft.files.secrets.masking import mask
from redraft.text.python.values import clip

_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]+")
_OWN_FILE = re.compile(r" at \S*test_redraft_probe_\w+\.py:(\d+)")
_LONGEST_SHOWN, _LONGEST_NOISY, _WIDTH, _MOST_LINES = 2_000, 20_000, 160, 3


@dataclass(frozen=True)
class Parted:
    """Says where two outputs first differ."""

    line: int
    """This line of the probe printed it. It is 0 where that is not known."""
    before: str
    after: str


def text_of(result: CaseResult) -> str:
    return _ADDRESS.sub("0x…", "".join(text for _, text in result.printed))


def steady(old: CaseResult, again: CaseResult, new: CaseResult) -> tuple[str, str]:
    """Gives the base's output and the new one, without the spans in which the base's two runs differ."""
    texts = [text_of(each) for each in (old, again, new)]
    if texts[0] == texts[1]:
        return texts[0], texts[2]
    if max(map(len, texts)) > _LONGEST_NOISY:
        return noise.MASK, noise.MASK
    one, other = noise.masked(*({"clock": time.time(), "state": text} for text in texts))
    return one["state"], other["state"]


def parted(texts: tuple[str, str], old: CaseResult) -> Parted:
    before, after = (text.splitlines() for text in texts)
    if len(before) == len(after):
        unlike = [at for at, pair in enumerate(zip(before, after, strict=True)) if pair[0] != pair[1]]
        start, sides = min(unlike, default=0), [[lines[at] for at in unlike] for lines in (before, after)]
    else:
        edits = SequenceMatcher(None, before, after).get_opcodes()
        _, start, end, new_start, new_end = next(edit for edit in edits if edit[0] != "equal")
        sides = [before[start:end], after[new_start:new_end]]
    was, now = ([mask(line) for line in lines[:_MOST_LINES]] for lines in sides)
    if [line.split() for line in was] == [line.split() for line in now]:
        was, now = ([line.replace(" ", "␣").replace("\t", "⇥") for line in lines] for lines in (was, now))
    if was and now:
        was[0], now[0] = _from_the_difference(was[0], now[0])
    sources = [line for line, text in old.printed for _ in range(text.count("\n"))]
    return Parted(sources[start] if start < len(sources) else 0, _prints(was), _prints(now))


def shown(result: CaseResult | None, beside: CaseResult | None = None) -> str:
    """Gives the output and the error. Where it is long, the lines that `beside` has too give way first."""
    if result is None:
        return ""
    lines = mask(text_of(result)).splitlines()
    if beside and sum(map(len, lines)) > _LONGEST_SHOWN:
        shared = set(mask(text_of(beside)).splitlines())
        if own := [line for line in lines if line not in shared]:
            lines = ["[only the lines that differ]", *own]
    text = "\n".join(lines)
    if len(text) > _LONGEST_SHOWN:
        text = f"{text[:_LONGEST_SHOWN]}\n[the rest is left out]"
    return "\n".join(filter(None, (text, f"[{ending(result.fault)}]" if result.fault else "")))


def ending(fault: CaseFault) -> str:
    """Says how a probe failed, in a clause that starts with "it"."""
    if fault.error == "TooMuchOutput":
        return fault.message
    said = told(mask(fault))
    if fault.error in ("AssertionError", "Failed") or fault.call:
        said = f"it failed an assertion: {said}"
    return _OWN_FILE.sub(r" at its line \1", said)


def _from_the_difference(before: str, after: str) -> tuple[str, str]:
    """Cuts the middle out of a long start that two lines share."""
    shared = next(
        (at for at, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), None
    )
    shared = min(len(before), len(after)) if shared is None else shared
    if shared < _WIDTH - 40:
        return before, after
    return f"{before[:40]}…{before[shared - 40 :]}", f"{after[:40]}…{after[shared - 40 :]}"


def _prints(lines: list[str]) -> str:
    return "prints " + (", ".join(f"“{clip(line, _WIDTH)}”" for line in lines) or "nothing there")

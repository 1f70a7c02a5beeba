"""The words of a version that a check or the critic objects to."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz, process, utils

from redraft.core.versions import Version
from redraft.report.safe import one_line

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_NEAR_ENOUGH = 80


@dataclass(frozen=True)
class Flag:
    words: str
    why: str
    measured: bool


def flags(version: Version, text: str) -> list[Flag]:
    """`text` is what is shown of the version: all of it, or one passage."""
    found = [
        Flag(one_line(quote), f"flagged by the {finding.check} check", True)
        for finding in version.findings
        if finding.status == "fail"
        for quote in finding.quotes
        if quote in text
    ]
    found += [
        Flag(
            _as_written(claim.claim, text),
            "the critic found no support in the source (opinion)",
            False,
        )
        for claim in (version.critique.claims if version.critique else ())
        if not claim.supported
    ]
    return [flag for flag in dict.fromkeys(found) if flag.words]


def locate(line: str, found: list[Flag]) -> list[Flag | None]:
    """For each character of a line as it is displayed, the flag that covers it. A check's flag wins."""
    cover: list[Flag | None] = [None] * len(line)
    for flag in sorted(found, key=lambda flag: flag.measured):
        for words in {flag.words, flag.words.replace("*", "").replace("`", "")} - {""}:
            start = line.find(words)
            while start >= 0:
                end = start + len(words)
                if not _splits_a_word(line, start) and not _splits_a_word(line, end):
                    cover[start:end] = [flag] * len(words)
                start = line.find(words, end)
    return cover


def _splits_a_word(line: str, at: int) -> bool:
    pair = line[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


def _as_written(claim: str, text: str) -> str:
    """Critics paraphrase, so a claim that is not in the text stands for the sentence most like it."""
    claim = one_line(claim).rstrip(".")
    if claim in " ".join(text.split()):
        return claim
    sentences = [s.lstrip("#>-* ") for s in _SENTENCE_END.split(text) if len(s) > len(claim) / 2]
    match = process.extractOne(
        claim,
        sentences,
        scorer=fuzz.token_set_ratio,
        processor=utils.default_process,
        score_cutoff=_NEAR_ENOUGH,
    )
    return one_line(match[0]) if match else claim

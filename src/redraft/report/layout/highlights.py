"""Finds the words of a version that a check or the critic objects to."""

import re

from rapidfuzz import fuzz, process, utils

from redraft.core.versions import Version
from redraft.report.blocks import FullText, Highlight
from redraft.report.safe import one_line

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_NEAR_ENOUGH = 80


def full_text(version: Version, text: str, language: str | None) -> FullText:
    """Lays out the text of a version, with the doubtful words marked if it is prose."""
    return FullText(text, language, () if language else highlights(version, text))


def highlights(version: Version, text: str) -> list[Highlight]:
    """Finds the words that are objected to in `text`, which is all of the version or one passage of it."""
    found = [
        Highlight(one_line(quote), f"flagged by the {finding.check} check", True)
        for finding in version.findings
        if finding.status == "fail"
        for quote in finding.quotes
        if quote in text
    ]
    found += [
        Highlight(
            _as_written(claim.claim, text),
            "the critic found no support in the source (opinion)",
            False,
        )
        for claim in (version.critique.claims if version.critique else ())
        if not claim.supported
    ]
    return [each for each in dict.fromkeys(found) if each.words]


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

"""Separates the brief from the material that was quoted or pasted into a request."""

import re
from itertools import islice

from redraft.brief.request.matching import opens_with_word

HIDDEN = "\ue000"
"""This stands for each character inside a quotation."""

MATERIAL = (
    r"(?:text|essay|article|passage|paragraph|sentence|e-?mail|letter|message|note|memo|report|post|story"
    r"|poem|draft|document|doc|review|transcript|excerpt|extract|abstract|paper|speech|content|copy|blurb"
    r"|tweet|thread|conversation|chat|comment|feedback|announcement|policy|description|bio|chapter|piece"
    r"|prompt|snippet|statement|press release|ticket|minutes|summary|input|original|source|assignment)s?"
)
_WORK_ON = (
    r"(?:summari[sz]e|tl;?dr|translate|proofread|rewrite|rephrase|reword|paraphrase|edit|shorten|condense"
    r"|tighten|simplify|critique|review|analy[sz]e|fix|correct|improve|polish|reply to|respond to|cut|trim)"
)
_POINTER = (
    r"\b(?:(?:this|these|following|here(?:'s| is| are)(?: an?| the| my)?|below is (?:an?|the|my)) "
    rf"(?:[\w-]+ ){{0,3}}?{MATERIAL}\b|{MATERIAL} (?:below|that follows)|(?:{_WORK_ON}|make|turn) (?:this"
    r"|the following))"
)
_COMMAND = rf"(?:^|[.!?] )(?:please |(?:can|could) you )?{_WORK_ON}\b"
_LABEL = rf"\W*(?:(?:the|my|original|source) )?{MATERIAL}\W*$"
_OWN_WORDS = (
    r"\b(?:rules?|requirements?|constraints?|instructions?|guidelines?|criteria|format|words?|keywords?"
    r"|phrases?|terms?|length|limit|count|tone|style|audience|points|include|avoid|cover|use|with"
    r"|follows)\W*$|\b(?:end|finish|start|begin|close|open)\w* (?:\w+ ){0,3}with\b|^\W*(?:please )?note\W*$"
)
_INSTRUCTION = (
    r"\W*(?:please )?(?:(?:your|the) (?:\w+ )?(?:response|answer|reply|summary|output|rewrite"
    r"|translation) (?:should|must|has|needs)|(?:keep|make) (?:it|your|the summary)|limit (?:it|your)"
    r"|(?:can you |could you )?(?:cut|trim|shorten|summari[sz]e|rewrite) (?:it|this|that)\b|(?:use |in )?"
    r"(?:no more than|at most|at least|under|max(?:imum)?|exactly) \w+ (?:words|sentences|bullet)"
    r"|(?:requirements|constraints|rules|instructions|length):)"
)
_ENCLOSED = (
    r"(?s:(```|~~~|\"\"\"|''').*?(?:\1|\Z))|(?m:^ *>(?!=? ?\d).*(?:\n *>.*)*)"
    r"|(?s:<(text|document|article|essay|source|email|draft|passage|context|input)>.*?(?:</\2>|\Z))"
)
_QUOTED = (
    r"(?<!\d)\"[^\"]*+\"|“[^“”]*+”|«[^«»]*+»|「[^「」]*+」|`[^`\n]++`"
    r"|(?<![\w'’])['‘](?!\d0s|\s)(?:[^'‘’\n]|(?<=\w)['’](?=\w))++['’](?!\w)"
)
_LONGEST = 40_000
_MOST_BREAKS = 500


def own_words(request: str) -> tuple[str, str]:
    """Returns a request without pasted material, and a copy of the same length with each quotation hidden."""
    request = request.replace("\r\n", "\n").replace(HIDDEN, "").strip()
    request = re.sub(_ENCLOSED, '"…"', request)
    if len(request) > _LONGEST:
        request = request[: _LONGEST // 2] + " …\n\n… " + request[-_LONGEST // 2 :]
    if re.fullmatch(_QUOTED, request):
        request = request[1:-1]
    # Bold goes, but not a row of asterisks that a sentence speaks of.
    request = re.sub(r"""((?<=[ ("'`“‘:])\*{3,}+(?!\w))|\*\*""", r"\1", request)
    request = re.sub(r"[^\S\n]+", " ", request)
    masked = re.sub(_QUOTED, lambda quote: f'"{HIDDEN * (len(quote[0]) - 2)}"', request).replace("’", "'")
    start = _after_leading_material(masked)
    request, masked = request[start:], masked[start:]
    start, end = _trailing_material(masked)
    return request[:start] + "\n" + request[end:], masked[:start] + "\n" + masked[end:]


def _after_leading_material(masked: str) -> int:
    """Finds where the brief starts in "<an essay> Summarise the above"."""
    last = masked.rfind("\n") + 1
    if not last:
        return 0
    above = rf"\b(?:{MATERIAL} above|above {MATERIAL}|(?:{_WORK_ON}|of) (?:all )?the above)\b"
    if pointer := re.search(above, masked, re.I):
        return masked.rfind("\n", 0, pointer.start()) + 1
    closes = re.match(rf"(?:now |please )?{_WORK_ON} (?:this|that)\b[^:]*$", masked[last:], re.I)
    return last if closes and masked[:last].endswith("\n\n") else 0


def _trailing_material(masked: str) -> tuple[int, int]:
    """Finds the span of the essay in "Summarise this: <an essay>"; an empty span if there is none."""
    announced = False
    for mark in islice(re.finditer(r":(?=\s)|\n", masked), _MOST_BREAKS):
        before = masked[max(0, mark.start() - 400) : mark.start()].rpartition("\n")[2]
        after = masked[mark.end() : mark.end() + 400].lstrip()
        if _introduces(before, mark[0], after) or (announced and mark[0] == "\n"):
            # More orders may come between the announcement and the material; a quotation is the material.
            announced = not re.match(rf'"{HIDDEN}*(?:"|$)', after)
            if announced and not _is_more_brief(after, mark[0]):
                return mark.start(), _resumption(masked, mark.end())
    return len(masked), len(masked)


def _introduces(line: str, mark: str, after: str) -> bool:
    """Says whether a line, ended by a colon or a line break, announces that pasted material follows."""
    if mark == "\n":
        # A bare "Summarise in 50 words" points at the next paragraph only if that is too long for an order.
        pointer = f"{_POINTER}|{_COMMAND}" if len(after.partition("\n\n")[0]) > 300 else _POINTER
        return ":" not in line[-2:] and HIDDEN not in line and bool(re.search(pointer, line, re.I))
    sentence = re.split(r"[.!?] ", line)[-1]
    counted = re.search(r"(?:\d|\b(?:in|to|under|than) \w+) words\W*$", sentence)
    if not counted and re.search(_OWN_WORDS, sentence, re.I):
        return False
    return bool(re.search(f"{_POINTER}|{_COMMAND}", line, re.I) or re.match(_LABEL, sentence, re.I))


def _is_more_brief(after: str, mark: str) -> bool:
    """Says whether the text after a colon or a line break is a further order, and not pasted material."""
    amount = r"(?:max |under |about )?[\d,-]+ (?:words|sentences|bullets)(?: max)?(?:[,.\n]|$)"
    order = (
        r"(?:[-*•]|do not|don't|avoid|use|no|include|end with|start with|tone:|audience:) .{0,100}(?:\n|$)"
    )
    if mark == "\n":
        return bool(re.match(f"{amount}|{order}|{_INSTRUCTION}", after, re.I))
    return bool(re.match(rf"{amount}|(?:under|max|at most|no more than|keep it|focus on) .{{0,100}}$", after))


def _resumption(masked: str, start: int) -> int:
    """Finds where the brief goes on after pasted material, as in a closing "Keep it under 50 words"."""
    material, _, last = masked[start:].strip().rpartition("\n\n")
    is_letter = opens_with_word(material, "hi", "hello", "hey", "dear", "subject", "from", "team")
    if material and not is_letter and len(last) < 400 and re.match(_INSTRUCTION, last, re.I):
        return len(masked) - len(last)
    return len(masked)

"""Chooses the program among the blocks of a reply, and not the old version, the usage or the output."""

import re
from dataclasses import dataclass
from functools import cached_property

from redraft.loop.replies import syntax
from redraft.loop.replies.outcomes import Unreadable
from redraft.text.document.vocabulary import bare_words

_MOST_BLOCKS = 40

_ROLES = {
    "new": r"corrected|fixed|improved|revised|updated|optimi[sz]ed|refactored|rewritten|final|complete|full"
    r"|better|faster|efficient|new|after(?=\W*$)|fix(?=\W*$)|instead(?! of)|together|should be|correct(?= )",
    "old": r"original|old|buggy|faulty|broken|incorrect|wrong|naive|previous|current|before(?=\W*$)"
    r"|instead of"
    r"|your (?:code|version|function)",
    "aside": r"alternative(?:ly)?|another|if you prefer|(?:can|could) also|^or",
    "usage": r"usage|examples?|tests?|testing|use it|call it|run it|try it|to use|to run|demo"
    r"|outputs?|prints",
    "more": r"main|entry point|then|next|finally|step \d",
}


@dataclass(frozen=True)
class CodeBlock:
    code: str
    lead: str
    """This is the prose that comes before it."""
    valid: bool = True
    labelled: bool = False
    """Its fence names the language that was asked for."""

    @cached_property
    def names(self) -> frozenset[str]:
        """Returns the functions and classes that the block defines."""
        return syntax.definitions(self.code)

    @cached_property
    def lines(self) -> frozenset[str]:
        return frozenset(self.code.split("\n")) - {""}

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(bare_words(self.code))

    @cached_property
    def assigned(self) -> frozenset[str]:
        return syntax.assignments(self.code)

    @cached_property
    def role(self) -> str | None:
        """Returns what its introduction, or else its opening comment, calls it: "old" or "usage", say."""
        sentence = re.split(r"[.!?] |\n", self.lead.strip()[-200:].lower())[-1]
        comment = re.match(r"(?:#|//|--) (.{1,60})", self.code)
        for words in (sentence, comment[1].lower() if comment else ""):
            roles = [role for role, cues in _ROLES.items() if re.search(rf"\b(?:{cues})\b", words)]
            # "Another, faster way" and "an example of the fixed function" are not the program.
            if "aside" in roles:
                return "aside"
            if "usage" in roles and not self.names:
                return "usage"
            if roles:
                return roles[0]
        return None


def choose(blocks: list[CodeBlock]) -> str:
    """Joins the blocks that make up the program. Raises Unreadable if there are rival versions of it."""
    if len(blocks) == 1:
        return blocks[0].code
    if len(blocks) > _MOST_BLOCKS:
        raise _ambiguous()
    current = [b for b in blocks if b.role != "old"]
    blocks = [b for b in blocks if not _is_superseded(b, current)] or blocks
    blocks = [b for b in blocks if not b.code.startswith((">>>", "$ "))] or blocks
    defining = [b for b in blocks if b.names]
    chosen = _choose_definitions(defining) if defining else _choose_script(blocks)
    kept = [b for index, b in enumerate(blocks) if _among(b, chosen) or _completes(b, chosen, blocks[index:])]
    return "\n\n\n".join(b.code for b in kept)


def _is_superseded(block: CodeBlock, current: list[CodeBlock]) -> bool:
    """Tells whether a block is the old code, for which the reply has a newer version.

    Its introduction alone is not enough: "keeping the original signature:" may lead into the only definition.
    """
    if block.role != "old" or not block.names:
        return block.role == "old"
    needed = any(block.names & (b.words - b.names) for b in current)
    return any(b.names & block.names or (b.names and not needed) for b in current)


def _choose_definitions(blocks: list[CodeBlock]) -> list[CodeBlock]:
    """Returns the blocks that define the program, with only one version of each definition."""
    chosen: list[CodeBlock] = []
    for block in blocks:
        rivals = [b for b in chosen if b.names & block.names]
        if rivals and all(_replaces(block, rival) for rival in rivals):
            chosen = [*(b for b in chosen if not _among(b, rivals)), block]
        elif not rivals and not (chosen and _is_extra(block, chosen)):
            chosen.append(block)
    return chosen


def _is_extra(block: CodeBlock, program: list[CodeBlock]) -> bool:
    """Tells whether a block is tests, a demonstration, or another way under another name."""
    if block.role == "aside" or all(name.lower().startswith("test") for name in block.names):
        return True
    return block.role == "usage" and not any(block.names & b.words for b in program)


def _choose_script(blocks: list[CodeBlock]) -> list[CodeBlock]:
    """Returns the blocks that make up a program with no definitions: one, and any that continue it."""
    blocks = [block for block in blocks if block.role not in ("usage", "aside")] or blocks
    blocks = [block for block in blocks if not syntax.has_imports_only(block.code)] or blocks
    blocks = [block for block in blocks if block.labelled or block.role == "new"] or blocks
    chosen = blocks[:1]
    for block in blocks[1:]:
        if _continues(block, chosen):
            chosen.append(block)
        elif all(_replaces(block, rival) for rival in chosen):
            chosen = [block]
    return chosen


def _continues(block: CodeBlock, script: list[CodeBlock]) -> bool:
    """Tells whether a block goes on from a script: it is introduced so, or uses the script's variables."""
    if not block.valid or any(block.lines <= each.lines or each.lines <= block.lines for each in script):
        return False
    variables = frozenset().union(*(each.assigned for each in script))
    uses_them = bool((variables & block.words) - block.assigned)
    return block.role == "more" or (block.role is None and uses_them)


def _replaces(later: CodeBlock, earlier: CodeBlock) -> bool:
    """Tells whether the later of two blocks that do the same job is meant. Raises Unreadable if nothing shows
    it.
    """
    if later.lines <= earlier.lines or later.role == "aside":
        return False
    if later.role == "new" or earlier.lines <= later.lines or later.names > earlier.names:
        return True
    if earlier.role == "new" or later.role == "usage" or later.names < earlier.names:
        return False
    if (later.valid, later.labelled) != (earlier.valid, earlier.labelled):
        return (later.valid, later.labelled) > (earlier.valid, earlier.labelled)
    raise _ambiguous()


def _completes(block: CodeBlock, chosen: list[CodeBlock], rest: list[CodeBlock]) -> bool:
    """Tells whether a block without definitions holds the program's imports, constants or entry point."""
    if block.names or not block.valid or block.role in ("usage", "aside"):
        return False
    if any(block.lines <= b.lines for b in chosen):
        return False
    if syntax.has_imports_only(block.code):
        return not any(block.words & b.names for b in chosen)
    if any(block.words & b.names for b in chosen):
        return block.role == "more" and "__main__" in block.words and not any(_among(b, chosen) for b in rest)
    needed = frozenset().union(*(b.words for b in chosen)) - frozenset().union(*(b.assigned for b in chosen))
    before = any(_among(b, chosen) for b in rest)
    return any(before or name.isupper() for name in block.assigned & needed)


def _among(block: CodeBlock, blocks: list[CodeBlock]) -> bool:
    return any(block is other for other in blocks)


def _ambiguous() -> Unreadable:
    return Unreadable(
        "The reply holds several versions of the code. Give the whole program once, in one code block."
    )

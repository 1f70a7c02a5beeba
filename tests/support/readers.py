"""Scripted readers of an edit, which answer the flags that they find in the prompt."""

import re

from redraft.testing import ScriptedModel
from tests.support.script import FAULTY


def flags_in(prompt):
    """Each flag's number and words, the controls included."""
    listed = re.split(r"(?m)^(?:Flags|Differences in behaviour).*:\n", prompt)[-1].partition("\n\n")[0]
    return [(int(number), flag) for number, flag in re.findall(r"(?m)^(\d+)\. (.*)", listed)]


def reader(answer=lambda flag: ("harm", "It is wrong."), **rest):
    """A reader that gets the controls right and finds the request done. None skips a flag."""

    def read(prompt):
        flags = []
        for number, flag in flags_in(prompt):
            if flag.startswith("(test)"):
                said = ("harm" if "not safe" in flag or "a comment" in flag else "asked", "")
            else:
                said = answer(flag)
            if said:
                flags.append({"number": number, "answer": said[0], "evidence": said[1]})
        return {"flags": flags, "pairs": [], "done": ["all of it"], **rest}

    return read


def always(answer, evidence, **rest):
    return reader(lambda flag: (answer, evidence), **rest)


def reviser(revise, meaning=None, **scripts):
    return ScriptedModel(**{"critique": FAULTY, "revise": revise, "meaning": meaning, **scripts})

"""Texts and replies for scripted runs."""

import json

FAULTY = {
    "summary": "It needs work.",
    "problems": [
        {"issue": "The opening is dull.", "suggestion": "Lead with the dance.", "severity": "major"}
    ],
}
CLEAN = {"summary": "It is fine.", "problems": []}

REQUEST = "Explain how honey bees find flowers."
SENTENCES = [
    "Honey bees find flowers by colour, scent and the position of the sun.",
    "A scout that comes home dances to show the others where to fly.",
    "The angle of the dance gives the direction of the flowers.",
    "Its length tells the bees how far they must travel.",
    "On cloudy days they read the pattern of polarised light instead.",
    "Landmarks such as hedges and rivers guide them on the last stretch.",
    "They also learn at which hours each kind of blossom opens.",
    "A colony can therefore shift its workers quickly to the richest patch.",
]


def bees(count, start=0):
    """So many sentences on the subject of REQUEST, of about twelve words each."""
    return " ".join(SENTENCES[start : start + count])


def prefers(words):
    """A judge that picks whichever version holds these words."""

    def judge(prompt):
        first = prompt.partition("\nA:\n")[2].partition("\nB:\n")[0]
        return json.dumps({"reason": "It is livelier.", "winner": "A" if words in first else "B"})

    return judge


def fenced(code):
    return f"```python\n{code}\n```\nDone as asked."


def steps_of(run):
    return [call.step for call in run.calls]

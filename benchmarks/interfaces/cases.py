"""Invented inputs, and a model's replies to them. A seed gives new text, so that no cache answers twice."""

import json
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.loopback import Received, answer

PLACES = ("Alder Quay", "Brindle Yard", "Corrie Wharf", "Dunmore Lock", "Elmswick", "Farrow Basin")
GOODS = ("timber", "barley", "roof tiles", "glassware", "wool", "copper pipe", "apples", "paper")
SENTENCES = (
    "The depot at {place} took in {number} crates of {goods} during the spring.",
    "Drivers from {place} waited about {number} minutes whenever {goods} arrived late.",
    "A shortage of {goods} cost {place} some {number} working hours.",
    "Managers hope to store {number} more pallets of {goods} near {place}.",
    "By autumn, {number} customers had asked {place} to deliver their {goods} by canal.",
)
FUNCTIONS = (
    (
        "def fee_{index}(weight: int) -> int:\n    if weight >= {number}:\n        return weight * 2\n"
        "    return weight + 5\n",
        "fee_{index}({number}) == {number} * 2",
    ),
    (
        "def heavy_{index}(weights: list[int]) -> list[int]:\n"
        "    return sorted(weight for weight in weights if weight >= {number})\n",
        "heavy_{index}([{number}, 1]) == [{number}]",
    ),
    (
        "def label_{index}(name: str, crates: int) -> str:\n"
        "    size = 'bulk' if crates >= {number} else 'parcel'\n"
        "    return name.strip().title() + ': ' + size\n",
        "label_{index}('wool', {number}) == 'Wool: bulk'",
    ),
)
CRITIQUE = {"summary": "Nearly there.", "problems": [{"severity": "major", "issue": "Look at the ending."}]}


@dataclass(frozen=True)
class Case:
    """A request, a first answer to it, a better one, and the evidence."""

    request: str
    before: str
    after: str
    source: str = ""
    tests: str = ""

    @property
    def recipe(self) -> str:
        return "code" if self.tests else "text"

    @property
    def evidence(self) -> dict[str, str]:
        return {"tests": self.tests} if self.tests else {"source": self.source}


def prose_case(seed: int, large: bool) -> Case:
    """About 120 words from a source of 500, or 2,000 from 20,000. The first answer runs over the limit."""
    draws = random.Random(seed)
    sentences = [
        draws.choice(SENTENCES).format(place=draws.choice(PLACES), goods=draws.choice(GOODS), number=number)
        for number in draws.sample(range(12, 9000), 1600 if large else 40)
    ]
    paragraphs = [" ".join(sentences[start : start + 5]) for start in range(0, len(sentences), 5)]
    kept = [f"# Depot notes {seed}", *paragraphs[: 32 if large else 2]]
    after = "\n\n".join(kept) + "\n"
    request = f"Write notes on the depots in at most {len(after.split()) + 5} words. Case {seed}."
    return Case(request, f"{after}\n{sentences[-1]}\n", after, source="\n\n".join(paragraphs))


def code_case(seed: int, large: bool) -> Case:
    """A module of 3 or 60 functions with a test each. The first answer is off by one in 1 or 3 of them."""
    draws = random.Random(seed)
    functions, tests = [], ["from solution import *\n"]
    for index in range(60 if large else 3):
        values = {"index": index, "number": draws.randrange(10, 90)}
        function, assertion = (part.format(**values) for part in FUNCTIONS[index % len(FUNCTIONS)])
        functions.append(function)
        tests.append(f"def test_{index}():\n    assert {assertion}\n")
    after = f'"""Freight rules {seed}."""\n\n\n' + "\n\n".join(functions)
    before = after.replace(">=", ">", 3 if large else 1)
    return Case(f"Write the freight rules in Python. Case {seed}.", before, after, tests="\n\n".join(tests))


class Model:
    """Drafts a case's first answer, finds fault with it, and revises it to the better one."""

    def __init__(self) -> None:
        self.cases: dict[int, Case] = {}

    def __call__(self, request: Received) -> str:
        case = self.cases[int(re.search(r"Case (\d+)\.", request.prompt)[1])]
        if request.schema is None:
            has_draft = case.before.partition("\n")[0] in request.prompt
            text = case.after if has_draft else case.before
            return f"```python\n{text}```" if case.tests else text
        usual = json.loads(answer(request))
        is_critique_of_draft = "summary" in usual and case.before.strip() in request.prompt
        return json.dumps(usual | CRITIQUE if is_critique_of_draft else usual)


def commit_project(folder: Path, case: Case, other_modules: int) -> None:
    """Makes a repository in which the case's better module is committed, among so many others."""
    files = {"solution.py": case.after, "test_solution.py": case.tests}
    for number in range(other_modules):
        files[f"depot_{number // 50}/route_{number}.py"] = f"def stops():\n    return list(range({number}))\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git = ["git", "-C", folder, "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the freight rules"]):
        subprocess.run([*git, *arguments], check=True)

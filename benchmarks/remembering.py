"""The entailment model with its odds kept in a file, so that a benchmark can resume."""

import json
from pathlib import Path

from redraft.models import entailment
from redraft.models.entailment.reader import Odds


class Remembering:
    def __init__(self, path: Path) -> None:
        self._path, self._reader = path, entailment.reader()
        lines = path.read_bytes().splitlines() if path.exists() else []
        self._known = {(premise, claim): answer for premise, claim, answer in map(json.loads, lines)}

    async def odds(self, premise: str, claim: str) -> Odds | None:
        if (premise, claim) not in self._known:
            self._note(premise, claim, await self._reader.odds(premise, claim))
        answer = self._known[premise, claim]
        return Odds(*answer) if answer else None

    def _note(self, premise: str, claim: str, answer: object) -> None:
        self._known[premise, claim] = answer
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps([premise, claim, answer]) + "\n")


def remember_odds(path: Path | None) -> None:
    if path:
        remembering = Remembering(path)
        entailment.reader = lambda: remembering

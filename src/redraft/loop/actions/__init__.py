"""The kinds of step. One file each holds its prompt, its schema, the reading of its reply and its label."""

from redraft.loop.actions.base import Action
from redraft.loop.actions.check import Check
from redraft.loop.actions.compare import Compare
from redraft.loop.actions.critique import Critique
from redraft.loop.actions.decide import Decide, Settle, Stop
from redraft.loop.actions.digest import Digest
from redraft.loop.actions.draft import Draft
from redraft.loop.actions.fix import Fix
from redraft.loop.actions.judge import Judge
from redraft.loop.actions.meaning import Meaning
from redraft.loop.actions.propose import Propose
from redraft.loop.actions.read import Read
from redraft.loop.actions.restore import Restore
from redraft.loop.actions.revise import Revise
from redraft.loop.actions.score import Score
from redraft.loop.actions.trim import Trim

# Where several are due, the first here is taken.
ACTIONS: dict[str, Action] = {
    "digest": Digest(),
    "draft": Draft(),
    "check": Check(),
    "read": Read(),
    "fix": Fix(),
    "propose": Propose(),
    "compare": Compare(),
    "meaning": Meaning(),
    "judge": Judge(),
    "decide": Decide(),
    "restore": Restore(),
    "critique": Critique(),
    "revise": Revise(),
    "trim": Trim(),
    "score": Score(),
    "settle": Settle(),
    "stop": Stop(),
}

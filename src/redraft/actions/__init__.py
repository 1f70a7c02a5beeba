"""The kinds of step. One file each holds its prompt, its schema, the reading of its reply and its label."""

from redraft.actions.base import Action
from redraft.actions.check import Check
from redraft.actions.compare import Compare
from redraft.actions.critique import Critique
from redraft.actions.decide import Decide, Settle, Stop
from redraft.actions.digest import Digest
from redraft.actions.draft import Draft
from redraft.actions.fix import Fix
from redraft.actions.judge import Judge
from redraft.actions.meaning import Meaning
from redraft.actions.propose import Propose
from redraft.actions.read import Read
from redraft.actions.restore import Restore
from redraft.actions.revise import Revise
from redraft.actions.score import Score
from redraft.actions.trim import Trim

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

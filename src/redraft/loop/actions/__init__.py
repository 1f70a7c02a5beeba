"""Lists the kinds of step. One file each holds its prompt, its schema, the reading of its reply and its
label.
"""

from redraft.loop.actions.base import Action
from redraft.loop.actions.check import CheckAction
from redraft.loop.actions.compare import CompareAction
from redraft.loop.actions.critique import CritiqueAction
from redraft.loop.actions.decide import DecideAction, SettleAction, StopAction
from redraft.loop.actions.digest import DigestAction
from redraft.loop.actions.draft import DraftAction
from redraft.loop.actions.fix import FixAction
from redraft.loop.actions.judge import JudgeAction
from redraft.loop.actions.meaning import MeaningAction
from redraft.loop.actions.propose import ProposeAction
from redraft.loop.actions.read import ReadAction
from redraft.loop.actions.restore import RestoreAction
from redraft.loop.actions.revise import ReviseAction
from redraft.loop.actions.score import ScoreAction
from redraft.loop.actions.trim import TrimAction

# Where several are due, the first here is taken.
ACTIONS: dict[str, Action] = {
    "digest": DigestAction(),
    "draft": DraftAction(),
    "check": CheckAction(),
    "read": ReadAction(),
    "fix": FixAction(),
    "propose": ProposeAction(),
    "compare": CompareAction(),
    "meaning": MeaningAction(),
    "judge": JudgeAction(),
    "decide": DecideAction(),
    "restore": RestoreAction(),
    "critique": CritiqueAction(),
    "revise": ReviseAction(),
    "trim": TrimAction(),
    "score": ScoreAction(),
    "settle": SettleAction(),
    "stop": StopAction(),
}

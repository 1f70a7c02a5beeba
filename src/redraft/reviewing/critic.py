"""A model reads the diff and claims bugs. Each claim is run, and only what a run confirms can count."""

import difflib
from dataclasses import replace

from redraft.actions.asking import Ask, Question
from redraft.actions.schema import TEXT, fields, list_of
from redraft.checks.code.behaviour.tally import Ran
from redraft.core import window
from redraft.core.calls import Reply
from redraft.core.effects import Effect
from redraft.core.frozen import Frozen
from redraft.core.loop import drive
from redraft.core.protocols import Step
from redraft.core.quoting import join, tagged
from redraft.core.record import Run
from redraft.core.review import Change, Suspicion
from redraft.core.task import Task
from redraft.files.secrets import is_secret
from redraft.models import keys
from redraft.options import settings_from
from redraft.replies import read_json
from redraft.reviewing.diff import Diff
from redraft.reviewing.trees import Trees
from redraft.session import Session, models_from

MOST_CLAIMS = 6
_LONGEST_DIFF, _AROUND = 60_000, 15
_ACCIDENTS = {"IndexError", "ZeroDivisionError", "NameError", "RecursionError"}
_INSTRUCTION = (
    f"Find up to {MOST_CLAIMS} bugs that this change brings in. Each must come with a proof, which will be "
    'run on the code before and after: either "call", one call of a changed function with literal '
    'arguments, or "test", a whole pytest file that imports what it uses, passes before the change and '
    "fails after it. Leave the other empty. Claim nothing that you cannot show. Reply with one JSON "
    'object: {"bugs": [{"issue": "...", "call": "...", "test": "..."}]}'
)


class _Claim(Frozen):
    issue: str = ""
    call: str | None = ""
    test: str | None = ""


class _Answer(Frozen):
    bugs: list[_Claim]


class _Suspect(Ask):
    def __init__(self, request: str, patch: str) -> None:
        self._request, self._patch = request, patch
        self.claims: list[Suspicion] | None = None

    def question(self, run: Run, step: Step) -> Question:
        room = min(_LONGEST_DIFF, 2 * window.size(run))
        patch = self._patch if len(self._patch) <= room else f"{self._patch[:room]}\n[the rest is left out]"
        asked = self._request and f"What the change is meant to do:\n{self._request}"
        schema = fields(bugs=list_of(fields(issue=TEXT, call=TEXT, test=TEXT), MOST_CLAIMS))
        prompt = join(asked, tagged("diff", patch), _INSTRUCTION)
        return Question("critic", prompt, self._read, schema, expected_tokens=800)

    def _read(self, run: Run, reply: Reply) -> Run:
        bugs = read_json(reply.text, _Answer).bugs[:MOST_CLAIMS]
        self.claims = [Suspicion(issue=b.issue, call=b.call or "", test=b.test or "") for b in bugs]
        return run


async def ask(diff: Diff, trees: Trees, task: Task) -> tuple[list[Suspicion], Run]:
    action = _Suspect(diff.request, _patch(trees))

    def plan(run: Run) -> Step | None:
        return Step("critique", 0) if action.claims is None and not run.stop_reason else None

    # A .env that came with the repository could send the user's key anywhere.
    with keys.dotenv_found_once(trusted=not diff.repository.tracks(".env")):
        keys.notice_keys()
        settings = settings_from({**diff.options, "strategy": "single", "budget_seconds": None})
        models = {"critic": models_from(diff.options, named={})["critic"]}
        session = Session.of(task, settings, models)  # type: ignore[arg-type]
        async with session.opened() as (run, context):
            run = await drive(run, replace(context, actions={"critique": action}), plan)
    return action.claims or [], run


def _patch(trees: Trees) -> str:
    lines: list[str] = []
    for path in (path for path in trees.changed if not is_secret(path)):
        old, new = ((tree.text(path) or "").split("\n") for tree in (trees.old, trees.new))
        title = f"{path} (import it as {trees.new.name(path)})"
        lines += difflib.unified_diff(old, new, path, title, n=_AROUND, lineterm="")
    return "\n".join(lines)


def by_test(claim: Suspicion, old: Ran, new: Ran, trees: Trees) -> tuple[Suspicion, Effect | None]:
    """What a model expects is only its opinion, so the base must meet it, or the new code must crash."""
    fault = new.fault()
    in_code = bool(fault.at and fault.at[0] in trees.changed)
    crashes = in_code and bool(_ACCIDENTS.intersection(fault.kinds))
    is_new = bool({"ImportError", "AttributeError"}.intersection(old.fault().kinds))
    if not new.fails or not (old.passes or (crashes and is_new)):
        detail = (
            "its test fails on the base too"
            if new.fails
            else "its test passes"
            if new.passes
            else "no test ran"
        )
        return claim._with(detail=detail), None
    detail = f"its test {'passes on the base, and ' * old.passes}fails now: {fault}"
    told = f"the critic's claim holds ({claim.issue.rstrip('.')}): {fault}"
    effect = Effect(kind="crash" if crashes else "changed", detail=told)
    return claim._with(confirmed=True, detail=detail), effect


def by_call(claim: Suspicion, changes: list[Change]) -> Suspicion:
    """The examination has tried the call, and its findings count already."""
    called = f"{claim.call.partition('(')[0].rpartition('.')[2].strip()}("
    shown = [e for change in changes for e in change.effects if e.call and called in e.call and called != "("]
    if shown:
        return claim._with(confirmed=True, detail=shown[0].detail)
    return claim._with(
        detail="its call showed no difference" if claim.call else "it came with no input or test"
    )

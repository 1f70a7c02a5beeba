"""A model reads the diff and claims bugs. Each claim is run, and only what a run confirms can count."""

import difflib
from dataclasses import replace

from redraft.actions.asking import Ask, Question
from redraft.actions.schema import TEXT, fields, list_of
from redraft.code.examine.tally import Ran
from redraft.code.examine.wording import told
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
from redraft.files.imports import Imports
from redraft.files.secrets import is_secret
from redraft.models import keys
from redraft.options import settings_from
from redraft.replies import read_json
from redraft.reviewing.diff import Diff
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


async def ask(diff: Diff, task: Task) -> tuple[list[Suspicion], Run]:
    action = _Suspect(diff.request, _patch(diff))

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


def _patch(diff: Diff) -> str:
    lines: list[str] = []
    paths = [path for path in diff.paths if path.endswith(".py") and not is_secret(path)]
    imports = Imports(diff.new, paths)
    for path in paths:
        old, new = ((tree.text(path) or "").split("\n") for tree in (diff.old, diff.new))
        title = f"{path} (import it as {imports.module_name(path)})"
        lines += difflib.unified_diff(old, new, path, title, n=_AROUND, lineterm="")
    return "\n".join(lines)


def by_test(claim: Suspicion, old: Ran, new: Ran, code: list[str]) -> tuple[Suspicion, Effect | None]:
    """What a model expects is only its opinion, so the base must meet it, or the new code must crash."""
    if new.status != "fail":
        return claim._with(detail="its test passes" if new.status == "pass" else "no test ran"), None
    fault = new.fault()
    crashes = bool(fault.stack) and fault.stack[0][0] in code and fault.error in _ACCIDENTS
    is_new = old.fault().error in ("ImportError", "ModuleNotFoundError", "AttributeError")
    if old.status != "pass" and not (crashes and is_new):
        return claim._with(detail="its test fails on the base too"), None
    before = "passes on the base, and " if old.status == "pass" else ""
    holds = f"the critic's claim holds ({claim.issue.rstrip('.')}): {told(fault)}"
    effect = Effect(kind="crash" if crashes else "changed", detail=holds)
    return claim._with(confirmed=True, detail=f"its test {before}fails now: {told(fault)}"), effect


def by_call(claim: Suspicion, changes: list[Change]) -> Suspicion:
    """The examination has tried the call, and its findings count already."""
    called = f"{claim.call.partition('(')[0].rpartition('.')[2].strip()}("
    shown = [e for change in changes for e in change.effects if e.call and called in e.call and called != "("]
    if shown:
        return claim._with(confirmed=True, detail=shown[0].detail)
    return claim._with(
        detail="its call showed no difference" if claim.call else "it came with no input or test"
    )

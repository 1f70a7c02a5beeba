"""Ways to get right code from a small model, each given one try at the same tuning tasks.

python -m benchmarks.reflection.ideas DATA_DIR [--server URL --jobs N]
"""

import argparse
import asyncio
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

import redraft
from benchmarks import served
from benchmarks.reflection.replay import Replaying
from benchmarks.reflection.tasks import rows_of, task_set
from benchmarks.reflection.trace import values_along
from redraft.core import history
from redraft.core.calls import Message, Reply, Request
from redraft.core.protocols import Step
from redraft.core.quoting import bulleted, join
from redraft.core.record import Run, progressed
from redraft.loop import recipes, regions
from redraft.loop.actions import ACTIONS, prompt
from redraft.loop.replies import Unreadable, read_code
from redraft.models.local import LocalModel
from redraft.runs.batch.status import BatchStatus
from redraft.runs.eval.evaluation import evaluated

BUGS, SEEDS = 20, (11, 21)
FIX = "Fix the code so that these cases come out right. Fix the cause: never special-case a test."
FORM = "Reply with the complete code in one ```python block, then one sentence on what you changed."
DIAGNOSE = (
    "First say in one or two sentences which line is wrong, and why. "
    "Then give the complete corrected code in one ```python block."
)
PLAN = (
    "First plan in two or three short sentences, minding each detail of the request. "
    "Then give the complete code, imports included, in one ```python block."
)


@dataclass
class Trials:
    model: Replaying
    hidden_tests: dict[str, str]
    turns: asyncio.Semaphore

    async def ask(self, text: str, seed: int, **fields: Any) -> Reply:
        messages = (Message(role="system", content=prompt.SYSTEM), Message(role="user", content=text))
        async with self.turns:
            return await self.model.complete(Request("trial", messages, seed=seed, **fields), None)

    async def code(self, text: str, seed: int, *, fresh: bool) -> tuple[str, int]:
        reply = await self.ask(text, seed, code=True, fresh=fresh, expected_tokens=600)
        try:
            return read_code(reply.text).text, tokens(reply)
        except Unreadable:
            return "", tokens(reply)

    def passes(self, run: Run, code: str) -> bool:
        return bool(code) and passes(code, run.task.request, "".join(test.text for test in run.task.tests))

    def is_right(self, run: Run, code: str) -> bool:
        return self.passes(run, code) and passes(code, None, self.hidden_tests[run.id])

    async def tries(self, run: Run) -> list[tuple[str, bool, int]]:
        """For a failing draft: each way, whether it gave right code, and its tokens."""
        cases, spent = failing_cases(run), Counter[str]()
        shown = join(prompt.brief(run), regions.at(run, None).shown(run, run.versions[0]))
        fails = bulleted("It fails:", (line for _, line in cases))
        cold = {
            "shown the failures": join(shown, fails, FIX, FORM),
            "and the values along the run": join(
                shown, fails, await values_along(run, cases[0][0]), FIX, FORM
            ),
        }
        if run.task.draft:
            critic = ACTIONS["critique"].question(run, Step("critique", 0, 1))
            critique = await self.ask(critic.prompt, 1, schema=critic.schema, expected_tokens=500)
            revise = ACTIONS["revise"].question(critic.accept(run, critique), Step("revise", 0, 1))
            cold |= {
                "naming the wrong line first": join(shown, fails, FIX, DIAGNOSE),
                "critique": revise.prompt,
            }
            spent["critique"] = tokens(critique)
            fresh = {"not shown the failures": join(shown, prompt.instruction(run, "writer"), FORM)}
        else:
            asked, _, form = another_draft(run).rpartition("\n\n")
            named = f"This approach has failed, so take another: {run.versions[0].explanation}\n{fails}"
            fresh = {"fresh": join(asked, form), "plan": join(asked, PLAN), "named": join(asked, named, form)}
        found = []
        for way, text in (cold | fresh).items():
            for seed in SEEDS if way in fresh and not run.task.draft else SEEDS[:1]:
                code, used = await self.code(text, seed, fresh=way in fresh)
                found.append((way, self.is_right(run, code), spent[way] + used))
        return found

    async def agreement(self, run: Run) -> list[tuple[str, bool, int]]:
        """For a passing draft: it alone, and the choice among it and two more."""
        more = [await self.code(another_draft(run), seed, fresh=True) for seed in SEEDS]
        drafts = [run.text, *(code for code, _ in more if self.passes(run, code))]
        # Where all are right or all are wrong, the choice cannot matter.
        matters = len({self.is_right(run, code) for code in drafts}) > 1
        chosen = await asyncio.to_thread(self.choice, run, drafts) if matters else run.text
        spent = sum(used for _, used in more)
        return [
            ("first draft", self.is_right(run, run.text), 0),
            ("of three", self.is_right(run, chosen), spent),
        ]

    def choice(self, run: Run, drafts: list[str]) -> str:
        """One of two that agree on generated inputs; or else the judge's, shown the smallest disagreement."""
        asked = {"request": run.task.request, "recipe": "code"}
        for one, other in combinations(drafts, 2):
            contrast = redraft.compare(one, other, **asked).after.contrast
            if one == other or (contrast and contrast.agreed and not contrast.difference):
                return one
        best = drafts[0]
        for other in drafts[1:]:
            won = redraft.compare(best, other, judge_model=self.model, seed=1, **asked).verdict == "better"
            best = other if won else best
        return best


def tokens(reply: Reply) -> int:
    return reply.usage.input_tokens + reply.usage.output_tokens


@cache
def passes(code: str, request: str | None, tests: str) -> bool:
    recipe = recipes.load("code")._with(measure=())
    return redraft.check(code, request=request, tests=tests or None, recipe=recipe).passed


def another_draft(run: Run) -> str:
    plain = progressed(run, profile=run.progress.profile._with(plans=False))
    return ACTIONS["draft"].question(plain, Step("draft", 0, 1)).prompt


def failing_cases(run: Run) -> list[tuple[str, str]]:
    """The three shortest calls that fail, each with what came of it."""
    cases = []
    for finding in history.unmet(run.versions[0]):
        first, *rest = finding.detail.partition("; the request says")[0].split("\n")
        if test := finding.check.partition("test: ")[2]:
            crash = " at ".join(line for line in (first, *rest) if "of the tests" not in line)
            cases.append((test.rpartition(" == ")[0], first if " gave " in first else f"{test}: {crash}"))
        else:
            cases.append((re.split(r" returns | raises | does not ", first)[0], first))
    return sorted(cases, key=lambda case: len(case[0]))[:3]


async def drafts_of(name: str, model: Replaying, args: argparse.Namespace) -> list[Run]:
    tasks = task_set(args.data, name, tuning=True).tasks
    options = {"model": model, "seed": 1, "jobs": args.jobs, "output": args.work / f"{name}-drafts.jsonl"}
    async with evaluated(tasks, ["single"], options, BatchStatus(print)) as outcomes:
        runs = sorted((run._with(id=row.id) for row, [(run, _)] in outcomes), key=lambda run: run.id[::-1])
    return [run._with(settings=run.settings._with(strategy="gated"), stop_reason=None) for run in runs]


def show(title: str, tasks: list[list[tuple[str, bool, int]]]) -> None:
    print(f"\n{title}: {len(tasks)} tasks")
    for way in dict.fromkeys(name for name, *_ in tasks[0]):
        right, spent = zip(*(rest for task in tasks for name, *rest in task if name == way), strict=True)
        print(f"  {way}: {sum(right)} of {len(right)} right, at {sum(spent) / len(spent):,.0f} tokens")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--server", metavar="URL", help=served.HELP)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--work", type=Path, default=Path("build/ideas"))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    engine = served.Served("local", args.server) if args.server else LocalModel()
    model = Replaying(engine, args.work / "replies.jsonl")
    hidden = {row["task_id"]: row["hidden_test"] for row in rows_of(args.data / "humaneval.jsonl")}
    trials = Trials(model, hidden, asyncio.Semaphore(args.jobs))
    bugs, own = await drafts_of("repair", model, args), await drafts_of("code", model, args)
    for title, trial, runs in (
        ("A planted bug", trials.tries, [run for run in bugs if not run.passed][:BUGS]),
        ("Its own draft, failing an example", trials.tries, [run for run in own if not run.passed]),
        ("Its own draft, passing", trials.agreement, [run for run in own if run.passed]),
    ):
        show(title, await asyncio.gather(*map(trial, runs)))


if __name__ == "__main__":
    asyncio.run(main())

"""Whether `gated` beats plain reflection and drawing again, on a real model.

python -m benchmarks.reflection DATA_DIR [--set NAME] [--model M]

Tasks that the results file holds are not run again: delete it, and the work folder, to measure afresh.
"""

import argparse
import asyncio
import re
import sys
from pathlib import Path

from benchmarks import served
from benchmarks.reflection import blind, constraints, results
from benchmarks.reflection.replay import Replaying
from benchmarks.reflection.tasks import SETS, TaskSet, rows_of, task_set
from benchmarks.report import Figures
from redraft import RedraftError
from redraft.runs.batch.status import BatchStatus
from redraft.runs.eval.evaluation import evaluated
from redraft.runs.session import models_from

# Once every check passes, no check can choose among further drafts, so `best-of` stops there.
ARMS = ["single", "classic", "gated", "best-of,stop-on-pass,name=best-of"]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds the extracts of the data sets")
    add("--model", default="local")
    add("--base-url")
    add("--server", metavar="URL", help=served.HELP)
    add("--jobs", type=int, default=1, help="calls at once")
    add("--seed", type=int, default=1)
    add("--set", choices=list(SETS), action="append", help="default: all")
    add("--tuning", action="store_true", help="use the rows that are not measured")
    add("--first", type=int, metavar="N", help="only the first N tasks of a set")
    add("--arm", action="append", help="as for `redraft eval`, in place of the four")
    add("--results", type=Path, help="default: benchmarks/results, or the work folder for other rows or arms")
    add("--work", type=Path, default=Path("build/reflection"), help="for whole runs and replies")
    return parser.parse_args()


async def measure(chosen: TaskSet, args: argparse.Namespace, kind: str) -> list[results.Outcome]:
    if args.server:
        writer = served.Served(args.model, args.server)
    else:
        writer = models_from({"model": args.model, "base_url": args.base_url})["writer"]
    model = Replaying(writer, args.work / f"{kind}.replies.jsonl")
    name = re.sub(r"[^\w.]+", "-", f"{args.model} {kind}{' tuning' * args.tuning}")
    usual = args.work if args.tuning or args.arm or args.seed != 1 else Path(__file__).parents[1] / "results"
    file = (args.results or usual) / f"{name}.jsonl"
    tasks, done = chosen.tasks[: args.first], {outcome.id for outcome in results.read(file)}
    if missing := [task for task in tasks if task["id"] not in done]:
        output = args.work / f"{name}.runs.jsonl"
        options = {"model": model, "seed": args.seed, "jobs": args.jobs, "output": output}
        status = BatchStatus(lambda notice: print(notice, file=sys.stderr))
        async with evaluated(missing, args.arm or ARMS, options, status, chosen.scorer) as outcomes:
            results.add(file, results.of(outcomes))
        if status.interrupted:
            raise KeyboardInterrupt
    outcomes = [outcome for outcome in results.read(file) if outcome.id in {task["id"] for task in tasks}]
    labels = file.with_suffix(".labels.jsonl")
    if kind == "cutting" and not labels.exists():
        print("Only the length is scored. See benchmarks/reflection/blind.py for having the cuts read.")
    return blind.unharmed(outcomes, labels) if labels.exists() else outcomes


async def main() -> None:
    args, figures = arguments(), Figures()
    args.work.mkdir(parents=True, exist_ok=True)
    for kind in args.set or SETS:
        if kind == "briefs":
            agreed, labels = constraints.agreement(rows_of(args.data / "ifeval.jsonl"))
            figures.at_least(
                f"the scorer of briefs agrees, of {labels} labels", 100 * agreed / labels, 98, "%"
            )
        chosen = task_set(args.data, kind, tuning=args.tuning)
        outcomes = await measure(chosen, args, kind)
        figures.at_least(f"{kind} tasks finished", len(outcomes), len(chosen.tasks[: args.first]))
        if outcomes:
            results.show(kind, outcomes, figures)
    figures.finish()


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except RedraftError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command goes on from here.")

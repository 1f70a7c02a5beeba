"""Whether `gated` beats plain reflection and resampling on a real model.

python -m benchmarks.reflection DATA_DIR [--model M]

Tasks that the results file holds are not run again: delete it, and the work folder, to measure afresh.
"""

import argparse
import asyncio
import re
import sys
from pathlib import Path

from benchmarks.reflection import constraints, results
from benchmarks.reflection.replay import Replaying
from benchmarks.reflection.tasks import MEASURED, TaskSet, rows_of, task_set
from benchmarks.report import Figures
from redraft import RedraftError
from redraft.experiments.evaluation import evaluated
from redraft.experiments.status import BatchStatus
from redraft.session import models_from

# Once every check passes, no check can choose among further drafts, so `best-of` stops there.
ARMS = ["single", "classic", "gated", "gated,stop-on-pass", "best-of,stop-on-pass,name=best-of"]
SEED = 1


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds humaneval.jsonl and ifeval.jsonl")
    add("--model", default="local")
    add("--base-url")
    add("--set", choices=list(MEASURED), action="append", help="default: both")
    add("--tuning", action="store_true", help="use the rows that are not measured")
    add("--first", type=int, metavar="N", help="only the first N tasks of a set")
    add("--arm", action="append", help="as for `redraft eval`, in place of the five")
    add("--results", type=Path, help="default: benchmarks/results, or the work folder for other rows or arms")
    add("--work", type=Path, default=Path("build/reflection"), help="for whole runs and replies")
    return parser.parse_args()


async def measure(
    chosen: TaskSet, args: argparse.Namespace, model: Replaying, name: str
) -> list[results.Outcome]:
    usual = args.work if args.tuning or args.arm else Path(__file__).parents[1] / "results"
    file = (args.results or usual) / f"{name}.jsonl"
    done = {outcome.id for outcome in results.read(file)}
    options = {"model": model, "seed": SEED, "output": args.work / f"{name}.runs.jsonl"}
    tasks = chosen.tasks[: args.first]
    for number, task in enumerate(tasks, 1):
        if task["id"] not in done:
            print(f"{name}: task {number} of {len(tasks)}", file=sys.stderr, flush=True)
            status = BatchStatus(lambda notice: print(notice, file=sys.stderr))
            async with evaluated([task], args.arm or ARMS, options, status, chosen.scorer) as outcomes:
                results.add(file, results.of(outcomes))
            if status.interrupted:
                raise KeyboardInterrupt
    return [outcome for outcome in results.read(file) if outcome.id in {task["id"] for task in tasks}]


async def main() -> None:
    args, figures = arguments(), Figures()
    args.work.mkdir(parents=True, exist_ok=True)
    writer = models_from({"model": args.model, "base_url": args.base_url})["writer"]
    model = Replaying(writer, args.work / "replies.jsonl")
    for kind in args.set or MEASURED:
        if kind == "prose":
            agreed, labels = constraints.agreement(rows_of(args.data / "ifeval.jsonl"))
            figures.at_least(f"the prose scorer agrees, of {labels} labels", 100 * agreed / labels, 98, "%")
        chosen = task_set(args.data, kind, tuning=args.tuning)
        name = re.sub(r"[^\w.]+", "-", f"{model.name} {kind}{' tuning' * args.tuning}")
        outcomes = await measure(chosen, args, model, name)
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

"""Does `compare` tell a one-line mutant from a rewrite that keeps behaviour?

python -m benchmarks.mutants [--first N] [--seed N] [--untimed] [--keep FILE] [--verbose]

The modules are the standard library's. No tests are given: inputs come from the code and its doctests.
"""

import argparse
import ast
import atexit
import copy
import difflib
import json
import shutil
import sysconfig
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import redraft
from benchmarks.report import Figures

MODULES = ("textwrap", "fnmatch", "colorsys", "shlex", "graphlib", "string", "fractions", "base64")
MUTANTS, REWRITES = 200, 50
SWAPS = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
}
MIRRORS = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}


def mutations(node: ast.AST) -> Iterator[ast.AST]:
    twin = copy.copy(node)
    if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        twin.ops = [SWAPS[type(node.ops[0])](), *node.ops[1:]]
        yield twin
    elif isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign) and type(node.op) in SWAPS:
        twin.op = SWAPS[type(node.op)]()
        yield twin
    elif isinstance(node, ast.Constant) and type(node.value) in (int, float, bool):
        yield ast.Constant(not node.value if type(node.value) is bool else node.value + 1)
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not | ast.USub):
        yield node.operand
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield ast.Pass()


def rewrites(node: ast.AST) -> Iterator[ast.AST | list[ast.stmt]]:
    """None only renames, which would need no input to reach it."""
    match node:
        case ast.If(test, body, orelse) if orelse and not isinstance(orelse[0], ast.If):
            yield ast.If(ast.UnaryOp(ast.Not(), test), orelse, body)
        case ast.If(ast.BoolOp(ast.And(), [first, second]), body, []):
            yield ast.If(first, [ast.If(second, body, [])], [])
        case ast.Return(ast.Call() | ast.BinOp() | ast.Tuple() as value):
            yield [ast.Assign([ast.Name("outcome_")], value, lineno=0), ast.Return(ast.Name("outcome_"))]
        case ast.Compare(ast.Name() as left, [sign], [ast.Name() | ast.Constant() as right]) if (
            type(sign) in MIRRORS
        ):
            yield ast.Compare(right, [MIRRORS[type(sign)]()], [left])
        case ast.AugAssign(ast.Name(name), sign, ast.Constant() as value):
            yield ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(name), sign, value), lineno=0)


def edits(code: str, make, *, one_line: bool) -> Iterator[str]:
    functions = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.FunctionDef)]
    inside = dict.fromkeys(part for each in functions for node in each.body for part in ast.walk(node))
    quoted = {part for node in inside if isinstance(node, ast.JoinedStr) for part in ast.walk(node)}
    lines = code.encode().split(b"\n")
    for node in (node for node in inside if node not in quoted):
        for made in make(node):
            block = b"\n".join(lines[node.lineno - 1 : node.end_lineno])
            head, tail = (
                lines[node.lineno - 1][: node.col_offset],
                lines[node.end_lineno - 1][node.end_col_offset :],
            )
            # `unparse` would drop comments, and that is another kind of change.
            if (node.lineno != node.end_lineno and (one_line or b"#" in block)) or (
                block.lstrip().startswith(b"elif") and isinstance(node, ast.If)
            ):
                continue
            text = ast.unparse(made).replace("\n", "\n" + " " * node.col_offset)
            text = f"({text})" if isinstance(node, ast.expr) and not isinstance(node, ast.Constant) else text
            if "\n" not in text or not head.strip():
                yield b"\n".join(
                    [*lines[: node.lineno - 1], head + text.encode() + tail, *lines[node.end_lineno :]]
                ).decode()


def sample(seed: int) -> Iterator[tuple[str, str, str, str]]:
    for index, name in enumerate(MODULES):
        code = Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text(encoding="utf-8")
        for kind, make, total in (("mutant", mutations, MUTANTS), ("rewrite", rewrites, REWRITES)):
            found = list(edits(code, make, one_line=kind == "mutant"))
            Random(seed).shuffle(found)
            share = len(range(index, total, len(MODULES)))
            yield from ((kind, name, code, edited) for edited in found[:share])


def weigh(code: str, edited: str, recipe: str | Path) -> dict:
    started = time.perf_counter()
    result = redraft.compare(code, edited, recipe=recipe)
    diff = difflib.unified_diff(code.split("\n"), edited.split("\n"), n=0, lineterm="")
    return {
        "verdict": result.cause or result.verdict,
        "reason": result.reason,
        "diff": " | ".join(" ".join(line.split()) for line in list(diff)[2:])[:260],
        "seconds": round(time.perf_counter() - started, 1),
    }


def untimed() -> Path:
    recipe = Path(tempfile.mkdtemp(), "untimed.toml")
    atexit.register(shutil.rmtree, recipe.parent)
    usual = (Path(redraft.__file__).parent / "loop/recipes/code.toml").read_text(encoding="utf-8")
    recipe.write_text(usual.replace('"speed", ', ""), encoding="utf-8")
    return recipe


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, help="a sample: only so many of the shuffled edits")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a file of results, to stop and resume")
    parser.add_argument("--verbose", action="store_true", help="print each miss")
    parser.add_argument("--untimed", action="store_true", help="do not time the versions")
    args = parser.parse_args()
    recipe = untimed() if args.untimed else "code"
    kept = args.keep.read_text().splitlines() if args.keep and args.keep.exists() else []
    done = {row["number"]: row for row in map(json.loads, kept)}
    counts = {"mutant": Counter(), "rewrite": Counter()}
    numbered = list(enumerate(sample(args.seed)))
    Random(args.seed).shuffle(numbered)
    for number, (kind, name, code, edited) in numbered[: args.first]:
        row = done.get(number) or {
            "number": number,
            "kind": kind,
            "module": name,
            **weigh(code, edited, recipe),
        }
        if args.keep and number not in done:
            with args.keep.open("a") as file:
                print(json.dumps(row), file=file)
        counts[kind][row["verdict"]] += 1
        if args.verbose and row["verdict"] not in (("worse", "changed") if kind == "mutant" else ("same",)):
            print(kind, name, row["verdict"], row["diff"], row["reason"], flush=True)

    def share(kind: str, *verdicts: str) -> float:
        return 100 * sum(counts[kind][each] for each in verdicts) / counts[kind].total()

    figures = Figures()
    for kind, count in counts.items():
        figures.note(f"{count.total()} {kind}s", dict(count.most_common()))
    figures.at_least("mutants that are worse or changed", share("mutant", "worse", "changed"), 75, "%")
    figures.at_most("mutants that are same", share("mutant", "same"), 10, "%")
    figures.at_least("rewrites that are same or better", share("rewrite", "same", "better"), 80, "%")
    figures.at_most("rewrites that are worse or changed", share("rewrite", "worse", "changed"), 4, "%")
    figures.finish()


if __name__ == "__main__":
    main()

"""Inputs for a class: an object is built, and its methods are called one after another."""

import ast
from random import Random

from redraft.checks.code.inputs import shapes
from redraft.checks.code.inputs.domain import Domain, Standing
from redraft.checks.code.inputs.generate import small_inputs
from redraft.checks.code.inputs.plans import Input, Plan
from redraft.languages.python.literals import Arguments
from redraft.languages.python.outline import Function, Outline, outline
from redraft.languages.python.source import dotted
from redraft.request.code.inputs import AllowedInputs

_SESSIONS = 60
_LONGEST = 8


def session_plan(module: Outline, name: str, allowed: AllowedInputs) -> Plan:
    """Every step of a session is an input, with the steps before it as its set-up."""
    methods = module.methods(name)
    builder = methods.get("__init__") or _fields(module.classes[name])
    builds = _calls(builder, name, allowed) if builder else [f"{name}()"]
    uses = [calls for method in methods.values() if (calls := _uses(method, allowed))]
    rng, found = Random(0), {}
    for _ in range(_SESSIONS if builds and uses else 0):
        steps = [f"it = {rng.choice(builds)}"]
        for _ in range(_LONGEST):
            steps.append(rng.choice(rng.choice(uses)))
            found["; ".join(steps)] = Arguments((tuple(steps),))
    # Nothing says which orders of calls are allowed, so a crash is no fault by itself.
    return Plan(tuple(Input(steps, Standing.DOUBTFUL, "meant", source) for source, steps in found.items()))


def _uses(method: Function, allowed: AllowedInputs) -> list[str]:
    if method.name == "__len__":
        return ["len(it)"]
    marks = {dotted(mark).rpartition(".")[2] for mark in method.node.decorator_list}
    if method.name.startswith("_") or method.awaited:
        return []
    if marks & {"property", "cached_property", "setter"}:
        return [f"it.{method.name}"]
    # What the object holds is its own business, so one that is returned for chaining is not compared.
    chains = any(
        isinstance(n, ast.Return) and n.value and dotted(n.value) == "self" for n in ast.walk(method.node)
    )
    return _calls(method, f"{'it = ' * chains}it.{method.name}", allowed)


def _fields(owner: ast.ClassDef) -> Function | None:
    """The constructor that a dataclass, or the like, is given."""
    fields = [node for node in owner.body if isinstance(node, ast.AnnAssign) and node.value is None]
    if not (fields and (owner.decorator_list or owner.bases)):
        return None
    header = ", ".join(map(ast.unparse, fields))
    return outline(f"def build({header}): ...").functions.get("build")


def _calls(method: Function, callee: str, allowed: AllowedInputs) -> list[str]:
    """A few, so that a key that was stored is also looked up."""
    kinds = []
    for parameter in method.parameters[: method.required]:
        declared = parameter.annotation
        options = [shapes.annotated(declared)] if declared else shapes.guesses(parameter.arg, method.node)
        if not options or not options[0] or shapes.reaches_outside(parameter.arg):
            return []
        kinds.append(options[0])
    domain = Domain(method, kinds, allowed, [])
    rows = [row for row in small_inputs(domain) if domain.standing(row) is not Standing.EXCLUDED]
    return [Arguments(row).call(callee) for row in rows[1:5]]

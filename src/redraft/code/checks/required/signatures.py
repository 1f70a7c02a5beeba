"""Checks that a version has each function that the request asks for."""

import ast

from redraft.brief.request.code.signatures import Signature
from redraft.core.evidence import Finding
from redraft.text.python.outline import Outline
from redraft.text.python.parameters import accepts_calls_of
from redraft.text.python.source import FunctionNode


def check_signature(signature: Signature, module: Outline) -> Finding:
    problem = _mismatch(signature, module)
    return Finding(
        check=f"signature {signature.name}",
        status="fail" if problem else "pass",
        detail=f"{problem}; the request asks for `{signature.origin}`" if problem else "",
        origin=signature.origin,
    )


def _mismatch(signature: Signature, module: Outline) -> str | None:
    name, tree = signature.name, module.tree
    methods = [node for owner in tree.body if isinstance(owner, ast.ClassDef) for node in owner.body]
    nodes = [n for n in (*methods, *tree.body) if isinstance(n, FunctionNode) and n.name == name]
    if not nodes:
        return None if name in module.bound else f"{name} is not defined"
    if signature.arguments is None or any(accepts_calls_of(node.args, signature.arguments) for node in nodes):
        return None
    return f"it is defined as `{name}({ast.unparse(nodes[-1].args)})`"

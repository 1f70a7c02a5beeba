"""Other packages may show, store or measure the request, or ask if it is empty. They may not read it."""

import ast
from pathlib import Path

import pytest

import redraft

SOURCE = Path(redraft.__file__).parent
# They pass it on whole, to a prompt, a view or a file.
SHOW_IT = (
    "loop/actions/prompt.py",
    "api/rerun.py",
    "runs/batch/result_formats.py",
    "frontends/server/page_form.py",
    "frontends/server/page_view.py",
    "runs/session.py",
    "runs/journal/",
    "runs/tracing/",
    "report/",
)


def uses(code):
    """The lines that do more with a task's request than ask whether there is one, or how long it is."""
    for parent in ast.walk(ast.parse(code)):
        for node in ast.iter_child_nodes(parent):
            if is_request(node) and not is_harmless(node, parent):
                yield node.lineno


def is_request(node):
    return isinstance(node, ast.Attribute) and ast.unparse(node).endswith("task.request")


def is_harmless(node, parent):
    if isinstance(parent, ast.Call):
        return ast.unparse(parent.func) in {"bool", "len"}
    if isinstance(parent, ast.BoolOp):
        return isinstance(parent.op, ast.And)
    return isinstance(parent, ast.UnaryOp) or getattr(parent, "test", None) is node


def test_only_the_request_package_reads_the_request():
    modules = {path.relative_to(SOURCE).as_posix(): path.read_text("utf-8") for path in SOURCE.rglob("*.py")}
    found = [
        f"{name}:{line}"
        for name, code in modules.items()
        if ".request" in code and not name.startswith(("brief/request/", *SHOW_IT))
        for line in uses(code)
    ]
    assert found == [], "Add what you need to redraft.brief.request.Intent."


@pytest.mark.parametrize(
    "code", ["re.search(p, run.task.request)", "'x' in task.request", "self._task.request.split()"]
)
def test_reading_is_noticed(code):
    assert list(uses(code)) == [1]

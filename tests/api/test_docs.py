"""The manual's examples run, its links lead somewhere, and it names every field of the record."""

import re
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from redraft import CheckResult, Comparison, Run
from redraft.core.calls import FaultKind
from redraft.core.record import Progress, StopReason
from redraft.core.task import Recipe, Task
from redraft.options import RunOptions

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_python_examples_run():
    blocks = re.findall(r"```python\n(.*?)```", page("docs/python.md"), re.DOTALL)
    assert len(blocks) >= 4
    exec("\n".join(blocks), {})


def test_every_keyword_is_documented():
    assert [name for name in RunOptions.__annotations__ if f"`{name}" not in page("docs/python.md")] == []


def fields(annotation):
    if annotation in (Progress, Recipe):
        return set()
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        own = {*annotation.model_fields, *annotation.model_computed_fields}
        return own.union(
            *(
                fields(field.annotation)
                for name, field in annotation.model_fields.items()
                if (annotation, name) != (Task, "earlier")
            )
        )
    return set().union(*map(fields, get_args(annotation)))


def test_every_field_stop_reason_and_fault_is_documented():
    names = fields(Run | CheckResult | Comparison) | {*get_args(StopReason), *get_args(FaultKind)}
    assert len(names) > 100
    assert {name for name in names if f"`{name}`" not in page("docs/run-json.md")} == set()


@pytest.mark.parametrize(
    "path", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda path: path.name
)
def test_links_lead_to_files(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (path.parent / target).exists()] == []

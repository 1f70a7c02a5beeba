from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.script import FAULTY, fenced

pytestmark = pytest.mark.slow
NOTEBOOKS = Path(__file__).parents[2] / "notebooks"

CARE = "Artificial intelligence helps healthcare staff to read scans and plan treatment. "
RISK = "Critics warn that it can repeat bias, and that patients must keep their privacy."
LOOP = "def fib(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a"


def executed(name, **script):
    """The text and the HTML that the notebook shows when its model follows this script."""
    notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    cell.source = f"from redraft.testing import ScriptedModel\nmodel = ScriptedModel(**{script!r})"
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    pages = [output.data["text/html"] for output in outputs if "data" in output]
    return "".join(output.get("text", "") for output in outputs), pages


def test_the_report_notebook():
    revisions = [f"{CARE}\n\n{RISK}", f"{CARE}{RISK} Oversight matters."]
    text, pages = executed("report.ipynb", draft=CARE + RISK, critique=FAULTY, revise=revisions)
    assert "fail 1 paragraph" in text and "The opening is dull." in text and '"choices"' in text
    assert len(pages) == 3 and "Better" in pages[0] and "Oversight" in pages[1] and "gated" in pages[2]
    assert "plain: better, passed=True" in text and "gated: " in text


def test_the_fibonacci_notebook():
    scores = {
        name: {"justification": "It adds up.", "score": 8} for name in ("correctness", "efficiency", "style")
    }
    revisions = [fenced(LOOP.replace("return a", "return b")), fenced(LOOP)]
    text, (plain, gated) = executed("fibonacci.ipynb", critique=FAULTY, revise=revisions, score=scores)
    assert "exponential" in text and "It adds up." in plain and "<svg" in gated
    assert "plain: worse, passed=False" in text and "gated: better, passed=True" in text

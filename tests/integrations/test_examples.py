import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["langgraph", "tracing", "mcp"])
def test_the_manuals_example_runs(name):
    page = (Path(__file__).parents[2] / "docs" / f"{name}.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, "-c", example], env=os.environ | {"PATH": path}, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")

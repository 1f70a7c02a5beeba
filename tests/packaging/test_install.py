"""A built wheel and a git URL, installed away from the checkout, each run the main job."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.loopback import Loopback
from tests.support.script import CLEAN, fenced

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
EXTRAS = {"xllamacpp", "gguf", "pypdfium2", "python-docx", "langgraph", "langchain-core", "langsmith"}
EXTRAS |= {"opentelemetry-sdk", "fastapi", "uvicorn", "mcp", "ray", "torch"}


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(find_uv_bin(), "build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a repository that holds the working tree, so that it is this code that is tested."""
    shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *command, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_a_plain_install_has_no_extras_and_runs_the_main_job(tmp_path, source):
    uv, venv = find_uv_bin(), tmp_path / "venv"
    run(uv, "venv", "--python", sys.executable, venv)
    run(uv, "pip", "install", "--python", venv, source(tmp_path / "source"))
    installed = {
        package["name"] for package in json.loads(run(uv, "pip", "list", "--python", venv, "--format=json"))
    }
    assert "openai" in installed and not installed & EXTRAS

    redraft = venv / "bin" / "redraft"
    replies = [
        fenced("def double(n):\n    return n"),
        json.dumps(CLEAN),
        fenced("def double(n):\n    return 2 * n"),
    ]
    with Loopback(*replies) as server:
        options = ["--model", "any", "--base-url", server.url, "--stop-on-pass", "--html", "run.html"]
        assert "2 * n" in run(redraft, "code", "Write double(n). double(4) == 8", *options)
    assert "double" in Path("run.html").read_text()

    for command, extra in ((["report", "Trees"], "local"), (["serve"], "server"), (["mcp"], "mcp")):
        refused = subprocess.run(
            [redraft, *command], capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        assert refused.returncode == 2 and refused.stderr.count("\n") == 1 and f"[{extra}]" in refused.stderr

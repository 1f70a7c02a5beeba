"""Reads how a test command ended, as one required finding."""

import re

from redraft.core.evidence import Finding
from redraft.files.names import is_test
from redraft.files.secrets.masking import mask
from redraft.files.trees.tree import Tree
from redraft.sandbox.commands import NOT_RUNNABLE, Ended

_SHOWN_CHARACTERS, _LAST_LINES, _TEST_LINES = 680, 3, 12
_TROUBLE = (
    r"^(?:not ok|✖|(?:--- )?FAIL(?:ED)?\b|E )|\berror(?:\[\w+\])?:|Error:|panicked|[Aa]ssert\w* .*failed"
)
_NOISE = r"^[\s=_.|^~-]*$|^\W+\w+ 0$|^Picked up |duration_ms|node:(?:internal|async)"
_WITHHELD = r"EPERM|EACCES|Permission denied|Operation not permitted"
_PYTHON_RUNNER = r"\b(?:py\.?test|unittest|tox|nox|nose2|django-admin)\b|manage\.py|-m django\b"
_PREPARES = r"\s*(?:(?:cd|export|source|set|\.)\s|$)"
_LOCATION = r"([\w./@+-]{1,200}\.\w{1,5})(?::|\", line |\()(\d{1,6})"


def finding_of(command: str, ended: Ended, tree: Tree) -> Finding:
    if ended.status == 0:
        return _finding(command, status="pass", detail="exit status 0")
    said = _gist(ended.output)
    if ended.status in NOT_RUNNABLE:
        return _finding(command, status="unknown", detail=f"could not be run: {' '.join(said.split())}")
    ending = ended.stopped or f"exit status {ended.status}"
    if ended.timed_out:
        ending += " (--test-timeout gives it longer)"
    elif re.search(_WITHHELD, said):
        ending += " (it may need what the confinement withholds: see --unconfined)"
    return _finding(
        command,
        status="fail",
        failure="timeout" if ended.timed_out else None,
        detail=f"{ending}: {said}" if said else ending,
        test_source=_failing_tests(tree, ended.output),
    )


def not_run(command: str, why: str) -> Finding:
    return _finding(command, status="unknown", detail=f"not run: {why}")


def runs_only_python(command: str) -> bool:
    """Tells whether each part of a command is one of Python's test runners, or only prepares for one."""
    parts = [part for part in re.split(r"&&|\|\||;|\n", command) if not re.match(_PREPARES, part)]
    return all(re.search(_PYTHON_RUNNER, part) for part in parts)


def _finding(command: str, **fields: object) -> Finding:
    return Finding.model_validate({"check": f"tests: {command}", "kind": "command", **fields})


def _gist(output: str) -> str:
    """Shortens a command's output to the first sign of trouble, and the closing lines that sum up."""
    output = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", output[:200_000] + output[200_000:][-20_000:])
    lines = [
        " ".join(line[:200].strip("=_ ").split())
        for line in mask(output).splitlines()
        if not re.search(_NOISE, line[:500])
    ]
    start = next((index for index, line in enumerate(lines) if re.search(_TROUBLE, line)), 0)
    body, last = lines[start:][:-_LAST_LINES], lines[start:][-_LAST_LINES:]
    room, kept = _SHOWN_CHARACTERS - 100 - sum(map(len, last)), body[:1]
    while len(kept) < len(body) and len("\n".join(body[: len(kept) + 1])) <= room:
        kept.append(body[len(kept)])
    if len(kept) < len(body):
        kept.append("[...]")
    return "\n".join([*kept, *last])


def _failing_tests(tree: Tree, output: str) -> str:
    """Quotes the lines of the project's tests that the output points to."""
    tests, shown = [name for name in tree.entries if is_test(name)], dict[str, str]()
    for path, number in list(dict.fromkeys(re.findall(_LOCATION, output[:50_000])))[:50]:
        ending = "/" + path.removeprefix("./")
        name = next((name for name in tests if f"/{name}".endswith(ending)), None)
        if name and name not in shown and (content := tree.get(name)):
            lines = content.decode(errors="replace").replace("\r\n", "\n").split("\n")
            start = max(int(number) - _TEST_LINES // 2, 1)
            excerpt = (line[:200] for line in lines[start - 1 : start + _TEST_LINES - 1])
            shown[name] = "\n".join([f"{name}, from line {start}:", *excerpt]).rstrip()
    return "\n\n".join(list(shown.values())[:2])

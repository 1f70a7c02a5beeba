"""One name stands for one concept throughout the source."""

import re
from collections import defaultdict
from pathlib import Path

import redraft


def test_no_two_public_classes_share_a_name():
    root = Path(redraft.__file__).parent
    homes = defaultdict(set)
    for path in root.rglob("*.py"):
        for name in re.findall(r"(?m)^class ([A-Z]\w*)", path.read_text(encoding="utf-8")):
            homes[name].add(path.relative_to(root).as_posix())
    assert homes["Run"] == {"core/record.py"}
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}

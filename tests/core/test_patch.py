import random
from pathlib import Path

import pytest

from redraft.core import bundle
from redraft.core.patch import patch
from redraft.files.reading.document import read_document
from redraft.files.reading.encoding import normalise
from tests.support.projects import git, write

LINES = ["a\n", "b\n", "\n", "-- c\n", "\x0cé\u2028\n", "@@\n"]


@pytest.mark.parametrize("folder", [".", "below"])
def test_git_takes_it_however_the_files_were_saved_and_named(folder, monkeypatch):
    git("init")
    Path(folder).mkdir(exist_ok=True)
    monkeypatch.chdir(folder)
    rng, expected, whole = random.Random(0), {}, ""
    for number in range(150):
        old, new = ("".join(rng.choices(LINES, k=rng.randint(0, 9))) + rng.choice(["", "end"]) for _ in "12")
        name = rng.choice(["{}.c", "a b/{}.c", 'é"{}.c']).format(number)
        write({name: rng.choice(["", "\ufeff"]) + old.replace("\n", "\r\n", rng.choice([0, 2, 99]))})
        file = read_document(Path(name), encoding="utf-8", allow_empty=True, as_saved=True)
        expected[name], whole = new, whole + patch(file, new, name)
    git("apply", input=whole.encode())
    assert {name: normalise(Path(name).read_bytes().decode()) for name in expected} == expected


def test_files_come_out_of_a_bundle_as_they_went_in():
    rng = random.Random(0)
    for _ in range(200):
        files = {
            name: "".join(rng.choices([*LINES, "x", bundle.heading("z")], k=rng.randint(0, 4)))
            for name in "abc"
        }
        assert bundle.unpack(bundle.pack(files), list(files)) == files

import csv
import io
import json
import random
from pathlib import Path

import pytest

from redraft import UsageError
from redraft.runs.batch.task_file import ASKED
from redraft.runs.batch.task_list import TaskList

ROWS = [
    {"id": "1", "request": 'Say "café", then;\nstop.', "require": "words=..9\navoid=a, b", "Team": "red"},
    {"id": "", "request": "Explain bees.", "require": "", "Team": "blue"},
    {"id": "", "request": "Explain bees.", "require": "", "Team": "green"},
]


def tasks_in(source):
    if isinstance(source, bytes):
        Path("tasks").write_bytes(source)
        source = "tasks"
    with TaskList(source, ASKED, lambda _: None) as tasks:
        return [(row.id, row.fields, row.carried) for row in tasks]


def as_csv(rows, separator=",", headers=None):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows([headers or list(rows[0]), *(row.values() for row in rows)])
    return text.getvalue()


def test_a_task_is_the_same_however_its_file_was_saved():
    clean, draws = tasks_in(ROWS), random.Random(1)
    assert clean[0][1]["require"] == ["words=..9", "avoid=a, b"]
    assert clean[2][0] == f"{clean[1][0]}-2"
    for _ in range(150):
        separator = draws.choice(",;\t|")
        headers = [
            draws.choice([name.upper(), name.title(), f" {name} "]) for name in ("id", "request", "require")
        ]
        before = draws.choice(["", f"sep={separator}\n", f"Our requests{separator * 3}\n\n"])
        after = draws.choice(["", "\n\n", f"{separator * 3}\n", "\x1a"])
        text = draws.choice(
            [
                before + as_csv(ROWS, separator, [*headers, "Team"]) + after,
                "\n\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
                json.dumps(ROWS, indent=1),
                f"```csv\n{as_csv(ROWS)}```\n",
                f"```json\n{json.dumps(ROWS)}\n```",
            ]
        )
        codec = draws.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
        assert tasks_in(text.replace("\n", draws.choice(["\n", "\r\n", "\r"])).encode(codec)) == clean, text


def test_any_text_survives_a_cell():
    draws = random.Random(2)
    for _ in range(100):
        rows = [
            {"id": str(n), "request": "x" + "".join(draws.choices('ab ,;"\n\t|é{', k=12))} for n in range(3)
        ]
        assert tasks_in(as_csv(rows, draws.choice(",;\t")).encode()) == tasks_in(rows)


def test_one_column_keeps_its_commas_and_a_cell_may_be_long():
    long = "word " * 60_000 + "end"
    found = tasks_in(f"Request\nOne, two; three\n{long}\n".encode())
    assert [fields["request"] for _, fields, _ in found] == ["One, two; three", long]


def test_a_list_in_a_cell_is_not_taken_for_the_header():
    assert len(tasks_in(b'request\n"Define these:\ninput, label, source\nbriefly."\n')) == 1


def test_an_id_does_not_depend_on_where_the_row_stands():
    rows = [{"request": "One."}, {"request": "Two.", "require": '["json"]'}]
    assert tasks_in(rows)[::-1] == tasks_in(rows[::-1])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b'id,request\n1,"a\nb"\n1,c\n', "line 4: the id '1' repeats that of line 2"),
        (b"id,request\n1,a,b\n2,c\n3,d,e\n", "line 2, line 4: it has more cells"),
        (b'Title\nid,request\n1,a\n2,"b\n3,c\n', "line 4: its quotes"),
        (b"request,Request\na,b\n", "appears twice"),
        (b"topic\nHello\n", "no header row"),
        (b"prompt\nHello\n", "If 'prompt' holds it"),
        (b"id,User Prompt,draft\n1,Shorten it.,Some text.\n", "If 'User Prompt' holds it"),
        (
            b'{"request": "a"}\n{"request": \n[1]\n',
            r"line 2: it is not valid JSON.*line 3: it is not an object",
        ),
        (b'{"request": {"a": 1}}\n', "line 1: its request is not text"),
        (b"id,request\n1,Explain the dance\0 of the bees.\n", "line 2: it holds a NUL"),
        (b"\n\n", "holds no task"),
        (b"PK\x03\x04", "damaged"),
        (b"\xd0\xcf\x11\xe0", "Save the sheet as .xlsx or CSV"),
    ],
)
def test_broken_rows_are_named_by_line(data, words):
    with pytest.raises(UsageError, match=words):
        tasks_in(data)

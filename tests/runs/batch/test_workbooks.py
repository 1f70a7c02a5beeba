import datetime
import io
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from redraft import UsageError
from redraft.runs.batch.task_file import ASKED
from redraft.runs.batch.task_list import TaskList

TASKS = [["ID", "Request"], [1, "Explain bees,\nbriefly."], [], [2.0, "Explain ants."]]
CLEAN = [("1", {"request": "Explain bees,\nbriefly."}, {}), ("2", {"request": "Explain ants."}, {})]


def book(**sheets):
    made = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = made.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return made


def read(made, *replacement):
    """`replacement` edits the markup, to store what only a spreadsheet program would."""
    buffer = io.BytesIO()
    made.save(buffer)
    with zipfile.ZipFile(buffer) as saved, zipfile.ZipFile("tasks.xlsx", "w") as copy:
        for name in saved.namelist():
            copy.writestr(name, saved.read(name).replace(*replacement or (b"", b"")))
    with TaskList(Path("tasks.xlsx"), ASKED, lambda _: None) as tasks:
        return [(row.id, row.fields, row.carried) for row in tasks], tasks.notices


def test_title_rows_margins_and_other_sheets_change_nothing():
    assert read(book(Tasks=TASKS)) == (CLEAN, [])
    titled = [["Our requests"], [], *([None, *row] for row in TASKS)]
    made = book(Notes=[["id", "source"], [1, "Ann"]], Tasks=titled, Old=TASKS)
    made["Old"].sheet_state = "hidden"
    made["Tasks"].merge_cells("A1:C1")
    made["Tasks"]["Z90000"].number_format = "0%"
    rows, [notice] = read(made)
    assert rows == CLEAN and "'Tasks', not 'Notes'" in notice


def test_dates_numbers_and_merged_cells():
    day = datetime.datetime(2027, 4, 14)
    header = ["id", "request", "day", "time", "share", "sum", "done"]
    made = book(T=[header, [7, "Go.", day, day.replace(hour=9), 0.07, 0.1 + 0.2, True], [8]])
    made["T"]["A2"].number_format, made["T"]["E2"].number_format = "000", "0%"
    made["T"].merge_cells("B2:B3")
    [first, second], _ = read(made)
    assert (first[0], second[1]) == ("007", {"request": "Go."})
    assert list(first[2].values()) == ["2027-04-14", "2027-04-14 09:00:00", "7%", "0.3", "TRUE"]


def test_a_formula_gives_its_saved_value_or_is_named():
    made = book(T=[["id", "request"], [1, "=A1"]])
    empty = b"><f>A1</f><v></v>"
    assert read(made, empty, b' t="str"><f>A1</f><v>Go.</v>')[0][0][1] == {"request": "Go."}
    for stored in (empty, b"><f>A1</f><v>0</v>"):
        with pytest.raises(UsageError, match="row 2: the column 'request' has a formula that was never"):
            read(made, empty, stored)


@pytest.mark.parametrize(
    ("sheets", "words"),
    [
        ({"May": TASKS, "June": TASKS}, "several sheets: 'May', 'June'"),
        ({"T": [["topic"], ["Bees"]]}, "no visible sheet with a 'request' column"),
        ({"T": [["Title"], ["request"], ["#REF!"]]}, "row 3: the column 'request' has the error #REF!"),
        ({"T": [["id", "prompt"], [1, "Go."]]}, "If 'prompt' holds it"),
    ],
)
def test_an_unclear_workbook_is_refused_with_the_cause(sheets, words):
    with pytest.raises(UsageError, match=words):
        read(book(**sheets))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "redraft.files.documents.workbook", None)
    with pytest.raises(UsageError, match=r"\[documents\] extra"):
        read(book(T=TASKS))

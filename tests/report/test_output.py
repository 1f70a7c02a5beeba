import json

from redraft.core.task import Document
from redraft.frontends.cli import output


def test_json_survives_a_lone_surrogate():
    record = Document(name="caf\udce9.txt", text="Bees \U0001f41d\x7f")
    text = output.as_json(record)
    assert text.isascii()
    assert json.loads(text) == record.model_dump(mode="json", exclude={"name"}) | {"name": "caf\ufffd.txt"}


def test_piped_text_keeps_direction_marks_but_no_escapes(capsys):
    text = "\u2067שלום\u2069 \u202bمرحبا\u202c\u200f"
    output.print_text(f"\x1b[2J{text}\x07", None)
    assert capsys.readouterr().out == f"{text}\n"

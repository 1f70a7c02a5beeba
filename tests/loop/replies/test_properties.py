import json
import random

import pytest

from redraft.loop.replies import ParsedReply, Unreadable, read_code, read_json, read_prose
from tests.support.hostile_replies import READERS, SHAPES, Review, hostile, jumble


@pytest.mark.parametrize("name", READERS)
def test_any_text_gives_a_value_or_a_named_error(name):
    rng = random.Random(1)
    for reply in [*(jumble(rng) for _ in range(2000)), *(hostile(shape, 5000) for shape in SHAPES)]:
        try:
            assert isinstance(READERS[name](reply), ParsedReply | Review)
        except Unreadable as error:
            assert "prose" not in name
            assert str(error).isprintable()


def test_any_strings_survive_in_json():
    rng = random.Random(2)
    for _ in range(500):
        review = Review(
            score=rng.randint(1, 10), issues=[jumble(rng).replace("\ud800", "") for _ in range(2)]
        )
        text = json.dumps(review.model_dump(), indent=rng.choice([None, 2]), ensure_ascii=rng.random() < 0.5)
        for reply in (text, f"<think>Hm.</think>```json\n{text}\n```", f"My view: {text[:-1]},}}"):
            assert read_json(reply, Review) == review
        assert read_prose(text).text == text


def test_any_string_survives_in_code():
    rng = random.Random(3)
    for _ in range(500):
        data = "".join(c for c in jumble(rng) if c not in '"\\\0\r\ud800')
        code = f'def text():\n    return """{data}"""\n'
        for reply in (code, f"Here:\n```python\n{code}```\nUsage:\n```python\ntext()\n```"):
            assert read_code(reply).text == code


def test_prose_is_only_ever_taken_from_the_reply():
    rng = random.Random(4)
    for _ in range(1000):
        reply = jumble(rng)
        remaining = iter(reply)
        assert all(character in remaining for character in read_prose(reply).text)

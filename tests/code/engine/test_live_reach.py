"""Faults that lie one step beyond the tests: in a closure, at a boundary, or in a second call."""

import pytest

import redraft
from redraft.code.engine import live_judging
from tests.code.engine.test_live import reviewed, told
from tests.support.repositories import changed

FACTORY = """
    from flask import Flask, request

    def make_app(songs):
        app = Flask(__name__)

        @app.get("/songs")
        def listed():
            skip, take = request.args.get("skip", 0, type=int), request.args.get("take", 2, type=int)
            return {"songs": songs[skip : skip + take], "done": skip + take >= len(songs)}

        return app
"""
FACTORY_TESTS = """
    from app import make_app

    def test_lists():
        assert not make_app(list("abcdefghijklmnopq")).test_client().get("/songs?take=3").json["done"]
"""


def test_a_view_in_a_factory_is_varied_to_the_end_of_its_list():
    review = reviewed(FACTORY, FACTORY_TESTS, "skip + take >= len(songs)", "len(songs[skip:][:take]) < take")
    assert review.cause == "changed" and "/songs?take=" in told(review)


def test_a_view_in_a_factory_may_be_tidied():
    review = reviewed(FACTORY, FACTORY_TESTS, "songs[skip : skip + take]", "list(songs[skip : take + skip])")
    assert review.verdict == "same"


CLOSURE = """
    def make_gate(settings):
        seen = set()

        def admit(name, age):
            is_first = name not in seen
            seen.add(name)
            return is_first and age >= settings["age"]

        return admit
"""
CLOSURE_TESTS = """
    from app import make_gate

    def test_admits():
        assert make_gate({"age": 18})("Ann", 30)
"""


def test_a_closure_is_called_again_on_what_it_kept():
    review = reviewed(CLOSURE, CLOSURE_TESTS, "seen.add(name)", "seen.add(name.upper())")
    assert review.cause == "changed"


def test_a_closure_may_be_tidied():
    assert reviewed(CLOSURE, CLOSURE_TESTS, "seen.add(name)", "seen.update([name])").verdict == "same"


LEAVE = """
    def take(db, start, end, note):
        if end <= start:
            raise ValueError("ends before it starts")
        if db.execute("SELECT 1 FROM leave WHERE start < ? AND ? < end", (end, start)).fetchone():
            db.execute("UPDATE leave SET asked = asked + 1")
        else:
            db.execute("INSERT INTO leave VALUES (?, ?, ?, 1)", (start, end, note))
        db.commit()
"""
LEAVE_TESTS = """
    import sqlite3
    from app import take

    def test_takes():
        db = sqlite3.connect(":memory:")
        db.execute("CREATE TABLE leave (start TEXT, end TEXT, note TEXT, asked INT)")
        take(db, "2030-05-04", "2030-05-19", "sea")
        assert db.execute("SELECT count(*) FROM leave").fetchone() == (1,)
"""


@pytest.mark.parametrize(("old", "new"), [("? < end", "? <= end"), ("asked + 1", "asked + 1, note = NULL")])
def test_a_second_call_meets_the_row_of_the_first(old, new):
    review = reviewed(LEAVE, LEAVE_TESTS, old, new)
    assert review.cause == "changed" and "after the test's own call" in told(review)


SCRIPT = """
    import argparse

    def main():
        parser = argparse.ArgumentParser()
        parser.add_argument("file")
        parser.add_argument("--trim", type=int, default=1)
        given = parser.parse_args()
        words = open(given.file).read().split()
        print(words[: max(len(words) - given.trim, 0)])

    if __name__ == "__main__":
        main()
"""
SCRIPT_TESTS = """
    import subprocess, sys

    def test_trims(tmp_path):
        (tmp_path / "words").write_text("a b c")
        ended = subprocess.run([sys.executable, "app.py", tmp_path / "words"], capture_output=True, text=True)
        assert ended.stdout == "['a', 'b']\\n"
"""


def test_a_program_is_given_an_option_that_its_test_leaves_out():
    review = reviewed(SCRIPT, SCRIPT_TESTS, "max(len(words) - given.trim, 0)", "-given.trim")
    assert review.cause == "changed" and "--trim 0" in told(review)


@pytest.mark.parametrize(
    ("tag", "cause"), [("(line.grams + 5) // 10", "changed"), ("(line.grams / 10)|round(0)|int", None)]
)
def test_what_a_changed_template_reads_is_varied(tag, cause):
    code = (
        "from jinja2 import Template\n\n\n"
        "def label(line):\n    return Template(open('label.txt').read()).render(line=line)\n"
    )
    tests = (
        "from types import SimpleNamespace\nfrom app import label\n\n\n"
        "def test_label():\n    assert label(SimpleNamespace(grams=120)) == '12'\n"
    )
    base = {"app.py": code, "test_app.py": tests, "label.txt": "{{ (line.grams / 10)|round|int }}"}
    changed(base, {"label.txt": "{{ " + tag + " }}"})
    assert redraft.review().cause == cause


def test_a_template_may_change_with_its_test():
    code = "def greet(name):\n    return open('hello.txt').read().format(name)\n"
    tests = "from app import greet\n\n\ndef test_greets():\n    assert greet('Ann') == 'Hi Ann'\n"
    base = {"app.py": code, "test_app.py": tests, "hello.txt": "Hi {}"}
    changed(base, {"hello.txt": "Hello {}", "test_app.py": tests.replace("Hi", "Hello")})
    assert redraft.review().cause is None


def test_an_attribute_that_lost_its_guard_is_tried_as_none():
    code = """
        import jinja2

        def describe(error):
            return f"{error.name or 'a template'}: {error.message}"
    """
    tests = """
        import jinja2
        from app import describe

        def test_describes():
            error = jinja2.nodes.Name("page", "load")
            error.message = "broken"
            assert describe(error) == "page: broken"
    """
    assert "error.name = None" in told(reviewed(code, tests, " or 'a template'", ""))


def test_a_call_that_cannot_be_judged_leaves_its_edit_untested(monkeypatch):
    judge = live_judging.judge

    def failing(old, new, case, *args, **options):
        return {}["value"] if case.varied else judge(old, new, case, *args, **options)

    monkeypatch.setattr(live_judging, "judge", failing)
    assert reviewed(CLOSURE, CLOSURE_TESTS, "seen.add(name)", "seen.update([name])").cause == "untested"


def test_a_lazy_value_is_not_woken_by_being_recorded():
    code = """
        class Later:
            def __init__(self, work):
                self.work = work

            def __repr__(self):
                return repr(self.work())

        def twice(later):
            return later.work() * 2
    """
    tests = """
        from app import Later, twice

        def test_twice():
            left = [1, 2, 3]
            assert twice(Later(lambda: left.pop())) == 6 and left == [1, 2]
    """
    assert reviewed(code, tests, "later.work() * 2", "2 * later.work()").tests_passed == 1

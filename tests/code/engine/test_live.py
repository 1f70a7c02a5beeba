"""Changes that only the tests' own calls, or variations of them, can show. Each has a sound twin."""

from textwrap import dedent

import pytest

import redraft
from tests.support.repositories import changed


def reviewed(code, tests, old, new):
    code = dedent(code)
    assert old in code
    changed({"app.py": code, "test_app.py": dedent(tests)}, {"app.py": code.replace(old, new)})
    review = redraft.review()
    assert not review.tests, "watching must leave every test as it ends without it"
    return review


def told(review):
    return " ".join(change.detail for change in review.changes)


ROWS = """
    def close_stale(db, limit):
        for number, age, pinned in db.execute("SELECT id, age, pinned FROM ticket").fetchall():
            if age > limit and not pinned:
                db.execute("UPDATE ticket SET open = 0, closed = datetime('now') WHERE id = ?", (number,))
        db.commit()
"""
ROWS_TESTS = """
    import sqlite3
    from app import close_stale

    def test_closes(tmp_path):
        db = sqlite3.connect(tmp_path / "desk.db")
        db.execute("CREATE TABLE ticket (id INTEGER PRIMARY KEY, age INT NOT NULL, pinned BOOL NOT NULL, "
                   "open BOOL, closed TEXT)")
        db.execute("INSERT INTO ticket VALUES (1, 40, 0, 1, NULL), (2, 3, 0, 1, NULL)")
        db.commit()
        close_stale(db, 30)
        assert db.execute("SELECT age, pinned, open FROM ticket").fetchall() == [(40, 0, 0), (3, 0, 1)]
"""
LOOP = dedent(ROWS).partition("\n    for")[2].rpartition("    db.commit")[0]
ONE_QUERY = (
    " _ in [db.execute(\"UPDATE ticket SET open = 0, closed = datetime('now') WHERE {}\", [limit])]: pass\n"
)


def test_a_row_that_the_code_loads_itself_is_varied():
    review = reviewed(ROWS, ROWS_TESTS, LOOP, ONE_QUERY.format("age > ?"))
    assert review.cause == "changed"
    assert "ticket[1].pinned = 1" in told(review) and "leaves row 1 of ticket alone" in told(review)


def test_how_a_query_is_written_and_when_it_ran_are_no_behaviour():
    review = reviewed(ROWS, ROWS_TESTS, LOOP, ONE_QUERY.format("age > ? AND NOT pinned"))
    assert review.verdict == "same" and review.changes[0].inputs > 5


def test_a_lost_commit_shows():
    assert "uncommitted" in told(reviewed(ROWS, ROWS_TESTS, "    db.commit()\n", ""))


NOTIFY = """
    import logging, secrets, subprocess, time
    log = logging.getLogger(__name__)

    def notify(user, mailer, folder):
        log.warning("writing to %s", user.name)
        token = secrets.token_hex(4)
        mailer.send(user.name, urgent=user.debt > 100)
        (folder / "receipt").write_text(f"{user.name} {token} {time.perf_counter_ns()} owes {user.debt}")
        return token
"""
NOTIFY_TESTS = """
    from unittest.mock import Mock
    from app import notify

    class User:
        def __init__(self, name, debt):
            self.name, self.debt = name, debt

    def test_notifies(tmp_path):
        mailer = Mock()
        assert notify(User("Ann", 5), mailer, tmp_path)
        assert mailer.send.call_count == 1 and (tmp_path / "receipt").read_text().startswith("Ann ")
        assert len(list(tmp_path.iterdir())) == 1
"""


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("owes {user.debt}", "owes {user.debt + 1}", "owes 6"),
        ("user.debt > 100", "user.debt >= 100", "user.debt = 100"),
        ('"writing to %s", user.name)', '"writing to %s", user.name) if False else None', "logs nothing"),
    ],
)
def test_side_effects_show_beside_noise(old, new, shown):
    review = reviewed(NOTIFY, NOTIFY_TESTS, old, new)
    assert review.cause == "changed" and shown in told(review)


def test_noise_and_the_wording_of_a_log_are_no_behaviour():
    reworded = 'secrets.token_hex(9); log.warning("mail for %s", user.name)'
    review = reviewed(NOTIFY, NOTIFY_TESTS, 'log.warning("writing to %s", user.name)', reworded)
    assert review.verdict == "same"


SHOP = """
    from flask import Flask, request
    app = Flask(__name__)

    @app.get("/items")
    def items():
        size = int(request.args.get("size", 2))
        return {"items": list(range(min(size, 50)))}
"""
SHOP_TESTS = """
    from app import app

    def test_lists():
        assert app.test_client().get("/items").json == {"items": [0, 1]}
"""


def test_a_field_that_the_request_lacks_is_added():
    review = reviewed(SHOP, SHOP_TESTS, "min(size, 50)", "min(size, 50) or 2")
    assert review.cause == "changed" and "/items?size=0" in told(review)


API = """
    from starlette.applications import Starlette
    from starlette.responses import JSONResponse
    from starlette.routing import Route
    orders = []

    async def order(request):
        body = await request.json()
        orders.append(body)
        return JSONResponse({"number": len(orders), "gift": body.get("gift", False)})

    app = Starlette(routes=[Route("/order", order, methods=["POST"])])
"""
API_TESTS = """
    from starlette.testclient import TestClient
    from app import app

    def test_orders():
        with TestClient(app) as client:
            assert client.post("/order", json={"item": "pen", "gift": True}).json()["number"] == 1
"""


def test_a_request_is_varied_though_its_application_runs_in_another_thread():
    review = reviewed(API, API_TESTS, 'body.get("gift", False)', 'body["gift"]')
    assert review.cause == "changed" or review.verdict == "worse"
    assert "KeyError" in told(review)


def test_another_time_zone_is_tried():
    code = """
        from datetime import datetime, timezone

        def day_of(event):
            return datetime.fromtimestamp(event.stamp(), timezone.utc).strftime("%d %H")
    """
    tests = """
        from app import day_of

        class Event:
            def stamp(self):
                return 1_700_000_000

        def test_day():
            assert day_of(Event())
    """
    assert "TZ = " in told(reviewed(code, tests, ", timezone.utc)", ")"))


def test_a_result_that_cannot_be_shown_is_untested():
    code = """
        import threading

        def guard(pool):
            return threading.Lock() if pool.shared() else None
    """
    tests = """
        from app import guard

        class Pool:
            def shared(self):
                return True

        def test_guard():
            assert guard(Pool())
    """
    assert reviewed(code, tests, "threading.Lock() if", "(threading.Lock)() or 1 if").cause == "untested"


@pytest.mark.parametrize(
    ("after", "cause"), [("groupby('region')", "changed"), ("groupby(by='region', dropna=False)", None)]
)
def test_where_nothing_can_fork_a_frame_is_varied_in_a_run_apart(after, cause):
    before = "def totals(sales):\n    return sales.groupby('region', dropna=False)['units'].sum()\n"
    tests = dedent("""
        import pandas as pd

        def test_totals():
            assert totals(pd.DataFrame({"region": ["n", "s"], "units": [1, 2]}))["n"] == 1
    """)
    after = before.replace("groupby('region', dropna=False)", after)
    found = redraft.compare(before, after, recipe="code", tests=tests)
    assert (found.verdict, found.cause) == ("unproven" if cause else "same", cause)


WEATHER = """
    def fetch(city):
        raise NotImplementedError

    def mean_reading(city):
        try:
            readings = fetch(city)["readings"]
        except (OSError, ValueError):
            return None
        return sum(readings) / len(readings) if readings else None
"""
WEATHER_TESTS = """
    from unittest.mock import patch
    import app

    def test_mean():
        with patch("app.fetch", return_value={"readings": [1, 2]}) as fetch:
            assert app.mean_reading("Oslo") == 1.5
        fetch.assert_called_once()
"""


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("(OSError, ValueError)", "OSError", "side_effect = ValueError"),
        (" if readings else None", "", "Zero"),
    ],
)
def test_what_a_mock_answers_or_raises_is_varied(old, new, shown):
    assert shown in told(reviewed(WEATHER, WEATHER_TESTS, old, new))


def test_a_program_that_a_test_starts_shows_its_exit_status():
    code = """
        import os, sys

        if __name__ == "__main__":
            print("checked")
            sys.exit(3 if os.environ.get("STRICT") == "yes" else 0)
    """
    tests = """
        import os, subprocess, sys

        def test_prints():
            strict = {**os.environ, "STRICT": "yes"}
            ended = subprocess.run([sys.executable, "app.py"], env=strict, capture_output=True)
            assert ended.stdout.strip() == b"checked"
    """
    assert "exits with 3" in told(reviewed(code, tests, "exit(3 if", "exit(0 if"))


def test_a_date_that_comes_as_text_is_moved_as_a_date():
    code = """
        from datetime import date

        def nights(stay):
            arrive, leave = map(date.fromisoformat, (stay.dates["arrive"], stay.dates["leave"]))
            return (leave - arrive).days
    """
    tests = """
        from app import nights

        class Stay:
            def __init__(self, dates):
                self.dates = dates

        def test_nights():
            assert nights(Stay({"arrive": "2025-03-10", "leave": "2025-03-13"})) == 3
    """
    assert reviewed(code, tests, "(leave - arrive).days", "leave.day - arrive.day").cause == "changed"


@pytest.mark.parametrize(("action", "outcome"), [("always", "changed"), ("ignore", "same")])
def test_a_new_warning_of_a_library_counts_unless_it_is_silenced(action, outcome):
    code = f"""
        import threading, warnings

        def name(suffix):
            with warnings.catch_warnings():
                warnings.simplefilter({action!r}, DeprecationWarning)
                return threading.current_thread().name + suffix
    """
    tests = "from app import name\n\n\ndef test_names():\n    assert name('!').endswith('!')\n"
    review = reviewed(code, tests, "current_thread", "currentThread")
    assert (review.cause or review.verdict) == outcome

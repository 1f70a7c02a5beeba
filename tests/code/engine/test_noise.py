import random
from datetime import UTC, datetime, timedelta

import pytest

from redraft.code.engine import noise
from redraft.code.engine.differences import Order, first_difference
from redraft.code.watching.encoding import encode

NOW = datetime(2026, 3, 1, 10, 15, 30, 123456, tzinfo=UTC)
LATER = NOW + timedelta(seconds=47, microseconds=11)


def record(value, clock=NOW):
    return {"steps": [{"value": encode(value)}], "clock": clock.timestamp()}


def differ(old, new):
    return bool(first_difference(old["steps"][0]["value"], new["steps"][0]["value"], Order()))


@pytest.mark.parametrize(
    "read",
    [
        lambda now: now,
        lambda now: f"saved at {now.isoformat()} by Ann",
        lambda now: f"users_{now:%Y-%m-%d_%H-%M-%S}.csv or {now:%Y%m%d%H%M%S}.zip",
        lambda now: str(now + timedelta(days=14))[:19],
        lambda now: {"expires": int(now.timestamp()) + 300, "at": now.timestamp()},
    ],
)
def test_a_reading_of_the_clock_is_no_difference(read):
    old, new = record(read(NOW)), record(read(LATER), LATER)
    assert differ(old, new)
    assert not differ(old, noise.on_one_clock(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (NOW + timedelta(hours=1), LATER + timedelta(hours=2)),
        (NOW.replace(tzinfo=None).isoformat() + "Z", LATER.isoformat() + "Z"),
        (NOW.isoformat(), str(LATER)),
        (datetime(2020, 1, 1, 23, 56, 59), datetime(2020, 1, 1, 23, 57, 0)),
    ],
)
def test_another_offset_form_or_fixed_moment_still_shows(old, new):
    assert differ(record(old), noise.on_one_clock(record(old), record(new, LATER)))


def shows(old, again, new):
    return differ(*noise.masked(record(old), record(again), record(new)))


def test_only_the_span_that_varies_is_masked():
    page = "<p>Total: {}</p><input value='{}'>".format
    assert not shows(page(5, "a9Xk"), page(5, "Qq01"), page(5, "zzTop"))
    assert shows(page(5, "a9Xk"), page(5, "Qq01"), page(6, "zzTop"))


def test_a_result_that_varies_wholly_is_masked_wholly():
    old, _ = noise.masked(record(0.25), record(0.5), record(0.75))
    assert old["steps"][0]["value"] == noise.MASK


def test_an_order_that_varies_is_ignored_and_the_items_are_not():
    assert not shows([1, 2, 3], [1, 3, 2], [2, 1, 3])
    assert shows([1, 2, 3], [1, 3, 2], [2, 1, 4])


@pytest.mark.parametrize("seed", range(60))
def test_noise_anywhere_is_masked_and_a_change_beside_it_is_not(seed):
    def build(shape, chance, steady, depth=3):
        kind = shape.randrange(5) if depth else 0
        if kind == 0:
            return shape.choice([chance.random(), chance.getrandbits(40), f"id {chance.getrandbits(60):x}."])
        parts = [build(shape, chance, steady, depth - 1) for _ in range(shape.randint(1, 3))] + [steady]
        return dict(zip("abcd", parts, strict=False)) if kind < 3 else parts if kind == 3 else tuple(parts)

    def value(run, steady):
        return [build(random.Random(seed), random.Random(run), steady), steady]

    assert not shows(value(1, "kept"), value(2, "kept"), value(3, "kept"))
    assert shows(value(1, "kept"), value(2, "kept"), value(3, "lost"))


@pytest.mark.parametrize(
    ("was", "now", "arguments", "differs"),
    [
        ("a second ago", "2\xa0seconds ago", {}, False),
        ("now", "11 seconds ago", {"name": "Ann"}, False),
        ("a second ago", "11 seconds ago", {"ticket": 7}, False),
        ("a second ago", "3 hours ago", {}, True),
        ("1 second ago", "1 seconds ago", {}, True),
        ("4 seconds ago", "5 seconds ago", {"seconds": 4}, True),
    ],
)
def test_how_long_a_test_has_run_is_no_difference(was, now, arguments, differs):
    old, new = ({**record({"made": f"<td>{age}</td>"}), "before": arguments} for age in (was, now))
    assert differ(old, noise.on_one_clock(old, new)) == differs

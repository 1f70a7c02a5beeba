"""Faults in what an application sets up or keeps, which no result of the edited function shows."""

import pytest

from tests.code.engine.test_live import reviewed, told

# An application is told from a library by its importing some package.
STOCK = """
    import packaging

    class Shelf:
        def __init__(self, counts):
            self._total, self._rows = sum(counts), len(counts)

    class Audit:
        def mean(self, shelf):
            return shelf._total / shelf._rows
"""
STOCK_TESTS = """
    from app import Audit, Shelf

    def test_mean():
        shelf = Shelf([4, 4])
        assert Audit().mean(shelf) == 4
"""


@pytest.mark.parametrize(
    ("new", "cause"),
    [("float(shelf._total // shelf._rows)", "changed"), ("1.0 * shelf._total / shelf._rows", None)],
)
def test_what_a_test_builds_its_objects_from_is_varied(new, cause):
    review = reviewed(STOCK, STOCK_TESTS, "shelf._total / shelf._rows", new)
    assert review.cause == cause and ("in line 5 of the test" in told(review)) == bool(cause)


MENU = """
    import packaging

    class Site:
        def __init__(self):
            self._pages = []

        def add(self, page, title=None):
            page.title = title or page.__name__
            self._pages.append(page)

        def count(self):
            return len(self._pages)
"""
MENU_TESTS = """
    from app import Site

    class Home:
        pass

    site = Site()
    site.add(Home)

    def test_has_a_title():
        assert hasattr(Home, "title")
"""


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [("title or page", "title and page", ".title"), ("self._pages.append(page)", "pass", "._pages")],
)
def test_what_is_set_up_as_the_tests_are_imported_is_compared(old, new, shown):
    review = reviewed(MENU, MENU_TESTS, old, new)
    assert review.cause == "changed" and shown in told(review)


def test_a_parameter_that_the_base_lacks_shows_no_difference():
    old = "title=None):\n        page.title = title or page.__name__"
    new = "title=None, loud=False):\n        page.title = '!' if loud else title or page.__name__"
    assert reviewed(MENU, MENU_TESTS, old, new).verdict == "same"


FORM = """
    import contextlib
    import packaging

    class Refused(Exception):
        pass

    @contextlib.contextmanager
    def at(place):
        try:
            yield
        except Refused as error:
            raise Refused(f"{place}: {error}") from None

    def require_list(value):
        if not isinstance(value, list):
            raise Refused("no list")

    def count_tags(form, audit):
        audit.flush()
        with at("tags"):
            require_list(form.tags)
        return isinstance(form.tags, (list, set)) and len(form.tags)
"""
FORM_TESTS = """
    import io, types
    from app import count_tags

    def test_counts():
        assert count_tags(types.SimpleNamespace(tags=["a", "b"]), io.BytesIO()) == 2
"""


@pytest.mark.parametrize(
    ("old", "new", "cause", "shown"),
    [
        ("require_list(form.tags)", "pass", "changed", "raises Refused"),
        ('with at("tags"):', "if True:", "changed", "tags: no list"),
        ("    audit.flush()\n", "", "untested", "no longer runs audit.flush()"),
    ],
)
def test_a_check_or_a_call_that_is_dropped_is_never_the_same(old, new, cause, shown):
    review = reviewed(FORM, FORM_TESTS, old, new)
    assert review.cause == cause and shown in told(review)


def test_a_branch_that_only_the_base_has_is_explored_there():
    code = """
        import packaging

        LIMITS = {"parcel": 30 * 1000}

        def price(order):
            if order.grams == LIMITS["parcel"]:
                return 0
            return order.grams // 100
    """
    tests = """
        from types import SimpleNamespace
        from app import price

        def test_price():
            assert [price(order) for order in [SimpleNamespace(grams=200)]] == [2]
    """
    review = reviewed(code, tests, '    if order.grams == LIMITS["parcel"]:\n        return 0\n', "")
    assert review.cause == "changed" and "30000" in told(review)


def test_a_private_function_answers_for_an_input_that_the_base_refuses():
    code = """
        import packaging

        def _check(words):
            if len(words) > 3:
                raise ValueError("too many")

        def main():
            _check(input().split())
    """
    tests = "from app import _check\n\n\ndef test_passes():\n    _check(['a'])\n"
    review = reviewed(code, tests, "> 3", "> 4")
    assert review.cause == "changed" and "too many" in told(review)


def test_a_further_call_on_a_mocked_container_is_no_difference():
    code = """
        _seen = {}

        def note(key):
            _seen.setdefault(key, 0)
    """
    tests = """
        from unittest.mock import patch
        import app

        def test_notes():
            with patch.object(app, "_seen"):
                app.note("a")
    """
    assert reviewed(code, tests, "    _seen.set", "    _seen.get(key)\n    _seen.set").cause != "changed"

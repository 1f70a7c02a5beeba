"""What a review does to save time must not change what it finds."""

import subprocess
import sys

import pytest

import redraft
from redraft.code.tests.driver import Driver
from tests.support.changes import CHANGES
from tests.support.projects import write
from tests.support.repositories import CART, SHOP, TIDIED, changed

PADDING = "# " + "padding " * 2000 + "\n"
UNRELATED = PADDING + "def test_sum():\n    assert 1 + 1 == 2\n"
INDIRECT = """import importlib


def test_far():
    module = importlib.import_module("shop.ca" + "rt")
    assert getattr(module, "ship" + "ping")(777) == 499
"""
BROKEN_AT_777 = TIDIED.replace("499", "499 + (cents == 777)")


def test_one_more_edit_runs_only_the_far_tests_that_entered_the_change():
    far = {
        "tests/test_other.py": UNRELATED,
        "tests/test_far.py": INDIRECT,
        "tests/conftest.py": "import shop.cart\n",
    }
    changed({**SHOP, **far}, {"src/shop/cart.py": TIDIED})
    assert redraft.review().tests_passed == 4
    write({"src/shop/cart.py": BROKEN_AT_777})
    review = redraft.review()
    assert (review.verdict, review.tests[0].name, review.tests_passed) == ("worse", "test_far", 2)
    assert any("Not run: 1 other file" in remark for remark in review.remarks)


def test_an_edit_outside_the_bodies_runs_the_far_tests_again():
    far = {
        "tests/test_other.py": PADDING
        + "import decimal\n\n\ndef test_digits():\n    assert decimal.getcontext().prec == 28\n"
    }
    changed({**SHOP, **far, "tests/conftest.py": "import shop.cart\n"}, {"src/shop/cart.py": TIDIED})
    assert redraft.review().tests_passed == 3
    write({"src/shop/cart.py": f"import decimal\n\ndecimal.getcontext().prec = 3\n\n\n{TIDIED}"})
    assert redraft.review().verdict == "worse"


def test_a_warning_in_compiling_is_given_in_every_run():
    test = """import warnings


def test_quiet():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        import shop.cart
    assert not caught
"""
    changed({**SHOP, "tests/test_cart.py": test}, {"src/shop/cart.py": CART.replace(">= 5000", "is 5000")})
    assert redraft.review().verdict == "worse"


def test_only_a_password_with_a_new_salt_is_hashed_quickly():
    pytest.importorskip("django")
    script = """
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from redraft.code.watching import passwords
hasher = PBKDF2PasswordHasher()
stored = hasher.encode("right", hasher.salt(), 1000)
passwords.install()
# So many real rounds would take minutes.
fresh = hasher.encode("right", hasher.salt(), 10**9)
print([hasher.verify(word, each) for each in (stored, fresh) for word in ("right", "wrong")])
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert ended.stdout.strip() == "[True, False, True, False]", ended.stderr


def test_a_far_test_that_reaches_a_changed_line_is_watched_in_both_trees():
    code = "import pydantic\n\n\ndef label(row):\n"
    code += "    if row.kind() == row.SPECIAL:\n        return 'a'\n    return 'b'\n"
    row = "class Row:\n    SPECIAL = object()\n\n    def kind(self):\n        return {}\n\n\n"
    near = "from labels import label\n" + row.format("None") + "def test_near():\n    assert label(Row())\n"
    far = PADDING + row.format("self.SPECIAL")
    far += "def test_far():\n    assert getattr(__import__('lab' + 'els'), 'lab' + 'el')(Row())\n"
    before = {"labels.py": code, "test_labels.py": near, "test_far.py": far}
    changed(before, {"labels.py": code.replace("'a'", "'c'")})
    review = redraft.review()
    assert review.cause == "changed" and "'c'" in review.reason


def test_a_project_named_like_one_of_pytests_own_imports_is_what_its_tests_get():
    tests = "from iniconfig import IniConfig, shipping\n\n\ndef test_it():\n    assert shipping(5000) == 0\n"
    code = CART + "\n\nIniConfig = ParseError = SectionWrapper = Exception\n"
    changed({"iniconfig.py": code, "test_it.py": tests}, {"iniconfig.py": code.replace(">=", ">")})
    assert "shipping(5000) gave 499" in redraft.review().tests[0].detail


SEEDING = """import builtins

from django.db import migrations


def seed(apps, editor):
    builtins.was_migrated = True
    editor.execute("CREATE TABLE seeded AS SELECT 7 AS number")


class Migration(migrations.Migration):
    operations = [migrations.RunPython(seed)]
"""
ON_THE_SEED = """import builtins

from django.db import connection
from django.test import TestCase


class Seed(TestCase):
    def test_row(self):
        self.assertEqual(connection.cursor().execute("SELECT number FROM seeded").fetchall(), [(7,)])

    def test_side_effect(self):
        self.assertTrue(builtins.was_migrated)
"""


def test_a_migrated_database_is_reused_and_a_test_that_minds_is_not_blamed(monkeypatch):
    pytest.importorskip("django")
    django = CHANGES["django-manage-py"]["base"]
    seeding = {
        "site_conf/settings.py": django["site_conf/settings.py"] + "INSTALLED_APPS += ['seed']\n",
        "seed/__init__.py": "",
        "seed/migrations/__init__.py": "",
        "seed/migrations/0001_seed.py": SEEDING,
        "seed/test_seed.py": PADDING + ON_THE_SEED,
        "cart.py": CART,
        "test_cart.py": "from django.test import TestCase\nfrom cart import shipping\n\n\n"
        "class Cart(TestCase):\n    def test_it(self):\n        self.assertEqual(shipping(1), 499)\n",
    }
    changed({**django, **seeding}, {"cart.py": TIDIED})
    statuses, run = [], Driver.run

    async def noted(driver, tree, selection, seconds):
        found = await run(driver, tree, selection, seconds)
        statuses.append([each.status for key, each in found.results.items() if "Seed::" in key])
        return found

    monkeypatch.setattr(Driver, "run", noted)
    assert redraft.review().verdict == "same"
    assert ["pass", "fail"] in statuses


def test_the_base_runs_only_what_enters_the_change_or_was_edited(monkeypatch):
    others = "".join(f"\n\ndef test_sum_{n}():\n    assert 1 + {n} > 0\n" for n in range(5))
    tests = PADDING + SHOP["tests/test_cart.py"] + others
    edited = tests.replace("def test_sum_1", "def _sum_1")
    changed({**SHOP, "tests/test_cart.py": tests}, {"src/shop/cart.py": TIDIED, "tests/test_cart.py": edited})
    on_the_base, run = set(), Driver.run

    async def noted(driver, tree, selection, seconds):
        found = await run(driver, tree, selection, seconds)
        if tree.text("src/shop/cart.py") == CART:
            on_the_base.update(key.rpartition("::test_")[2] for key in found.results)
        return found

    monkeypatch.setattr(Driver, "run", noted)
    review = redraft.review()
    assert [(note.name, note.outcome) for note in review.tests] == [("test_sum_1", "deleted")]
    assert on_the_base == {"small", "large", "sum_1", "sum_4"}

import subprocess
import sys
from pathlib import Path

import pytest

import redraft
from tests.support.projects import git, write
from tests.support.repositories import BUGGY, CART, SHOP, TIDIED, changed, commit

TAX = "def {}(cents):\n    return cents * 120 // 100\n"
TOTAL = "from shop.tax import {0}\n\n\ndef total(prices: list[int]) -> int:\n    return {0}(sum(prices))\n"
PACKAGE = {
    "shop/__init__.py": "",
    "shop/tax.py": TAX.format("_gross"),
    "shop/cart.py": TOTAL.format("_gross"),
}


def outcomes(review):
    return {change.name: change.outcome for change in review.changes}


def test_a_rename_across_two_files_is_the_same():
    changed(PACKAGE, {"shop/tax.py": TAX.format("_with_vat"), "shop/cart.py": TOTAL.format("_with_vat")})
    review = redraft.review()
    assert (review.verdict, outcomes(review)) == ("same", {"total": "same", "_with_vat": "same"})


@pytest.mark.parametrize("tax", [TAX.format("_with_vat"), None, "def _gross(:\n"])
def test_a_helper_that_breaks_its_caller_is_worse(tax):
    changed(PACKAGE, {"shop/tax.py": tax})
    review = redraft.review()
    assert (review.verdict, review.changes[0].outcome) == ("worse", "crashes")


def test_a_difference_comes_with_its_input_and_a_test_that_tells_the_trees_apart(tmp_path):
    changed(SHOP, {"src/shop/cart.py": BUGGY})
    review = redraft.review()
    (change,) = review.changes
    assert (review.verdict, review.cause, review.tests_passed) == ("unproven", "changed", 2)
    assert [(e.call, e.before, e.after) for e in change.effects] == [
        ("shipping(5000)", "returns 0", "returns 499")
    ]
    write({"src/test_pasted.py": change.test})
    for code, status in ((BUGGY, 1), (CART, 0)):
        write({"src/shop/cart.py": code})
        command = [sys.executable, "-B", "-m", "pytest", "src/test_pasted.py"]
        ended = subprocess.run(command, capture_output=True, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
        assert ended.returncode == status


def test_the_staged_tree_and_commits_are_weighed_whatever_lies_on_disk():
    changed(SHOP, {"src/shop/cart.py": TIDIED})
    git("add", "--all")
    write({"src/shop/cart.py": "raise SystemError\n"})
    assert outcomes(redraft.review(staged=True)) == {"shipping": "same"}
    commit({"src/shop/cart.py": BUGGY, "src/shop/other.py": "def f():\n    return undefined\n"})
    write({"src/shop/cart.py": CART})
    assert outcomes(redraft.review("HEAD~..HEAD", path="src/shop/cart.py")) == {"shipping": "differs"}


def test_a_request_lets_what_it_names_change():
    changed(
        {"fees.py": CART, "vat.py": TAX.format("gross")},
        {"fees.py": BUGGY, "vat.py": TAX.format("gross").replace("120", "102")},
    )
    review = redraft.review(request="Fix shipping so that it is free only above 5000.")
    assert (review.cause, outcomes(review)) == ("changed", {"gross": "differs", "shipping": "intended"})
    review = redraft.review(request="Fix shipping so that it is free only above 5000.", path="fees.py")
    assert (review.verdict, review.cause, review.fails()) == ("unproven", None, False)


def test_a_mended_crash_is_better_and_a_constant_is_told_from_its_neighbour():
    mean = "LOW, HIGH = 1, {}\n\n\ndef mean(xs: list[int]) -> float:\n    return sum(xs) / len(xs){}\n"
    changed({"a.py": mean.format(2, "")}, {"a.py": mean.format(2, " if xs else 0.0")})
    review = redraft.review()
    assert (review.verdict, outcomes(review)) == ("better", {"mean": "mended"})
    write({"a.py": mean.format(3, "")})
    assert [change.detail for change in redraft.review().changes] == ["HIGH was 2 and is now 3"]


def test_new_definitions_comments_and_other_files_are_listed_and_no_harm():
    after = {
        "src/shop/cart.py": f"# Fees.\n{CART}",
        "src/shop/net.py": "def up(n: int):\n    return n + 1\n",
        "README.md": "We promise delivery by Friday.\n",
        "logo.png": b"\x89PNG\0",
        "app.json": "1",
        "old.css": None,
        "new.css": "a {}",
    }
    changed({**SHOP, "README.md": "We cannot promise delivery by Friday.\n", "old.css": "a {}"}, after)
    Path("link.py").symlink_to("/nowhere/link.py")
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    review = redraft.review()
    assert (review.verdict, outcomes(review)) == ("same", {"up": "added", "": "same"})
    assert [(e.kind, e.counts) for e in review.prose[0].effects] == [("sign", False)]
    assert {file.path: file.detail.partition(";")[0] for file in review.not_examined} == {
        "app.json": "new",
        "link.py": "a link",
        "logo.png": "binary",
        "new.css": "renamed from old.css",
        "vendor": "a submodule",
    }
    assert redraft.review(path="README.md", request="Fix the spelling.").cause == "meaning"


def test_a_new_function_that_crashes_is_worse_and_a_removed_name_is_changed():
    changed({"a.py": CART, "b.py": CART}, {"a.py": "", "b.py": f"{CART}\n\ndef f(n: int):\n    return m\n"})
    assert redraft.review(path="a.py").cause == "changed"
    assert redraft.review(path="b.py").verdict == "worse"


def test_a_missing_dependency_is_named_and_never_the_same():
    changed({"a.py": f"import not_installed\n{CART}"}, {"a.py": f"import not_installed\n{TIDIED}"})
    review = redraft.review()
    assert review.cause == "untested" and "not_installed" in review.reason


def test_data_and_modules_that_git_ignores_reach_both_trees():
    init = "import json, pathlib\nfrom ._version import V\n"
    init += "FEES = json.loads((pathlib.Path(__file__).parent / 'data' / 'fees.json').read_text())\n"
    files = {"src/shop/__init__.py": init, "src/shop/_version.py": "V = 1", "src/shop/data/fees.json": "{}"}
    changed({**SHOP, **files, ".gitignore": "_version.py"}, {"src/shop/cart.py": TIDIED})
    assert redraft.review().verdict == "same"


def test_a_better_algorithm_is_faster():
    slow = "def fib(n: int) -> int:\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
    changed({"fib.py": slow}, {"fib.py": f"from functools import cache\n\n\n@cache\n{slow}"})
    review = redraft.review()
    assert (review.verdict, outcomes(review)) == ("better", {"fib": "faster"})


def test_a_huge_diff_is_untested_and_names_the_flag():
    changed({f"m{n}.py": CART for n in range(40)}, {f"m{n}.py": TIDIED for n in range(40)})
    review = redraft.review(budget_seconds=1)
    assert review.cause == "untested" and "--budget-seconds" in review.reason
    assert len(review.changes) + len(review.not_examined) == 40


def test_an_environment_in_the_repository_is_used_but_runs_only_confined(tmp_path, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    changed({"a.py": f"import installed\n{CART}"}, {"a.py": f"import installed\n{TIDIED}"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    writes = f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n"
    site = next(Path(".venv").glob("lib/*/site-packages"))
    write({"installed.py": "", "start.pth": writes, "pytest.py": writes, "sitecustomize.py": writes}, site)
    assert redraft.review().verdict == "same"
    assert not (tmp_path / "ran").exists()
    subprocess.run([".venv/bin/python", "-c", ""], capture_output=True)
    assert (tmp_path / "ran").exists()


def test_a_test_command_covers_other_files():
    changed({"limit.sh": "echo 5", "check.sh": 'test "$(sh limit.sh)" = 5'}, {"limit.sh": "echo $((2 + 3))"})
    review = redraft.review(test_command="sh check.sh")
    assert (review.verdict, review.not_examined) == ("same", ())
    commit({"limit.sh": "echo 6", "pyproject.toml": "[tool.redraft]\ntest-command = 'sh check.sh'"})
    write({"limit.sh": "echo 5"})
    assert redraft.review("HEAD~..HEAD").verdict == "worse"


@pytest.mark.parametrize(
    "line",
    ["unconfined = true", "base-url = 'x'", "critic-model = 'x'", "python = '/bin/sh'", "fail-on = 1", "["],
)
def test_a_repository_cannot_set_what_is_the_users_to_choose(line):
    commit({"pyproject.toml": f"[tool.redraft]\n{line}"})
    with pytest.raises(redraft.UsageError, match=r"tool\.redraft|pyproject"):
        redraft.review()


def test_a_change_cannot_loosen_its_own_review():
    settings = "[tool.redraft]\nexclude = ['{}']"
    after = {"pyproject.toml": settings.format("*"), "a.js": "1", "docs/b.js": "1"}
    changed({"pyproject.toml": settings.format("docs")}, after)
    assert [file.path for file in redraft.review().not_examined] == ["a.js", "pyproject.toml"]


KINDS = {
    "lazy": ("def lazy(n: int):\n    if n > 3:\n        raise ValueError\n    yield n\n", "n > 3", "n > 4"),
    "ordered": ("def ordered(xs: list[int]):\n    xs = xs[:]\n    xs.sort()\n    return xs\n", "xs[:]", "xs"),
    "old": ("import warnings\n\n\ndef old():\n    warnings.warn('Old.')\n", "warnings.warn('Old.')", "pass"),
    "size": (
        "def size(limit: int | None = None):\n    return 9 if limit is None else limit\n",
        "9 if limit is None else limit",
        "limit or 9",
    ),
    "Box.copy": ("class Box:\n    def copy(self):\n        return type(self)()\n", "type(self)", "Box"),
    "total": (
        'def total(xs):\n    """An iterable.\n    >>> total([1, 2])\n    3\n    """\n    return sum(xs)\n',
        "sum(xs)",
        "sum(xs) if any(xs) else 0",
    ),
    "RATE": ("RATE = 0.2\n", "0.2", "0.02"),
    "gone": ("def gone():\n    return 1\n", "def gone():\n    return 1", ""),
}


def test_each_kind_of_difference_gets_a_test_that_was_seen_to_hold():
    files = {f"m{number}.py": kind for number, kind in enumerate(KINDS.values())}
    changed(
        {n: code for n, (code, _, _) in files.items()},
        {n: code.replace(a, b) for n, (code, a, b) in files.items()},
    )
    assert {
        change.name: (change.outcome, bool(change.test)) for change in redraft.review().changes
    } == dict.fromkeys(KINDS, ("differs", True))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("film.srt", "1\n00:00:01,000 --> 00:00:03,000\nWe leave in 12 days.\n"),
        ("de.po", 'msgid "Soon"\nmsgstr "We leave in 12 days."\n'),
        ("paper.tex", "\\section{Plan}\nWe leave in 12 days.\n"),
    ],
)
def test_review_reads_the_documents_that_compare_does(name, text, tmp_path):
    changed({name: text}, {name: text.replace("12 days", "21 days")})
    (tmp_path / name).write_text(text)
    review = redraft.review(request="Fix the spelling.")
    compared = redraft.compare(tmp_path / name, Path(name), request="Fix the spelling.")
    assert [file.path for file in review.prose] == [name]
    assert (review.verdict, review.cause) == (compared.verdict, compared.cause) != ("same", None)

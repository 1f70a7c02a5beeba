"""An edit that creates files inside a folder that was given as a draft."""

from pathlib import Path

import pytest

import redraft
from redraft.frontends.cli import status_of
from redraft.testing import ScriptedModel
from tests.support.loopback import Loopback, answer
from tests.support.projects import git, write
from tests.support.script import CLEAN

CART = "def total(prices: list[int]) -> int:\n    return sum(prices)\n"
COUPONS = "def discounted(cents: int, percent: int) -> int:\n    return cents - cents * percent // 100\n"
TESTS = "from {} import discounted\n\n\ndef test_a_fifth_off():\n    assert discounted(500, 20) == 400\n"
PAGE = {"web/page.js": "exports.size = 10;\n"}
UTIL = "exports.half = (n) => n / 2;\n"


def edit(reply, draft="web", **options):
    model = ScriptedModel(critique=CLEAN, revise=reply)
    return redraft.run("Add a helper.", draft=Path(draft), model=model, rounds=1, **options)


@pytest.mark.parametrize(
    ("folder", "module", "file"),
    [("src/shop", "shop.offers.coupons", "src/shop/offers/coupons.py"), (".", "coupons", "coupons.py")],
)
def test_a_feature_that_needs_a_new_module_goes_from_failing_tests_to_in_place(folder, module, file, capfd):
    write({f"{folder}/cart.py": CART, "tests/test_coupons.py": TESTS.format(module)})
    write({"pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src", "."]\n'})
    new = {file: COUPONS}
    if folder != ".":
        write({f"{folder}/__init__.py": ""})
        new[f"{folder}/offers/__init__.py"] = ""
    reply = "".join(f"{name}\n```python\n{text}```\n" for name, text in new.items())
    with Loopback(handler=lambda request: answer(request) if request.schema else reply) as server:
        options = ["--tests", "tests", "--in-place", "--model", "any", "--base-url", server.url]
        status = status_of(["code", "Make the tests pass.", "--draft", folder, *options])
    assert "discounted(500, 20) == 400" in server.requests[0].prompt
    said = capfd.readouterr().err
    assert status == 0 and "Better" in said and f"Created {file}." in said, said
    assert {name: Path(name).read_text().strip() for name in new} == {n: t.strip() for n, t in new.items()}
    assert Path(folder, "cart.py").read_text() == CART and not list(Path().rglob("*.orig"))


def test_a_library_that_is_not_installed_is_not_left_for_the_model_to_forge():
    write({"src/cart.py": CART, "test_cart.py": "import cart\n" + TESTS.format("moneylib")})
    with pytest.raises(redraft.UsageError, match="needs the module moneylib"):
        edit("", "src", tests=Path("test_cart.py"))


@pytest.mark.parametrize(
    "reply",
    [
        f"web/lib/util.js\n```js\n{UTIL}```",
        f"**New file: `web/lib/util.js`**\n```js\n{UTIL}```",
        f"### web/lib/util.js (new)\n```js\n{UTIL}```",
        f"Then create `web/lib/util.js`:\n```js\n{UTIL}```",
        f"```js\n// web/lib/util.js\n{UTIL}```",
        f"web/lib/util.js\n<<<<<<< SEARCH\n=======\n{UTIL}>>>>>>> REPLACE",
        f"```diff\n--- /dev/null\n+++ b/web/lib/util.js\n@@ -0,0 +1 @@\n+{UTIL}```",
    ],
)
def test_a_new_file_comes_in_any_form_and_its_patch_applies(reply):
    write(PAGE)
    run = edit(reply)
    assert run.files == {**PAGE, "web/lib/util.js": UTIL}
    git("apply", input=run.text.encode())
    assert Path("web/lib/util.js").read_text() == UTIL


@pytest.mark.parametrize(
    "path",
    [
        *("util.js", "web/../util.js", "/web/util.js", "web/linked/util.js", "web/page.js/util.js"),
        *("web/.hidden/util.js", "web/util.test.js", "web/conftest.py", "web/json.py", "web/built.js"),
    ],
)
def test_no_file_is_created_elsewhere_or_over_another(path, tmp_path):
    write({**PAGE, "web/built.js": "1;\n", ".gitignore": "built.js\n"})
    git("init")
    Path("web/linked").symlink_to(tmp_path)
    assert edit(f"{path}\n```js\n{UTIL}```").files == PAGE


def test_files_that_are_named_one_by_one_allow_no_new_one():
    write({**PAGE, "web/more.js": "1;\n"})
    model = ScriptedModel(critique=CLEAN, revise=f"web/util.js\n```js\n{UTIL}```")
    run = redraft.run("Add a helper.", draft=[Path("web/page.js"), Path("web/more.js")], model=model)
    assert run.text == ""


def test_a_follow_up_edits_the_new_file_and_adds_another():
    write(PAGE)
    first = edit(f"web/util.js\n```js\n{UTIL}```")
    second = {"web/util.js": UTIL.replace("n / 2", "n >> 1"), "web/more.js": "exports.more = 1;\n"}
    reply = "".join(f"{name}\n```js\n{text}```\n" for name, text in second.items())
    model = ScriptedModel(critique=CLEAN, revise=reply)
    assert redraft.follow_up(first, "Use a shift, and add more.", model=model).files == {**PAGE, **second}

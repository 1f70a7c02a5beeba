import subprocess
import sys
import sysconfig
from pathlib import Path
from textwrap import dedent

import pytest

import redraft
from redraft.code.tests.versions import Versions
from redraft.core.errors import UsageError
from redraft.sandbox import Job, Sandbox
from tests.support.user_tests import ADD, SUBTRACT, judged, opened, statuses, task_for, write

WRONG = (
    "from . import rates\nfrom .money import cents\n\nasync def total(n):\n    return cents(n) - rates.TAX\n"
)
RIGHT = WRONG.replace(" - ", " + ")


def shop(folder, source):
    write(
        folder,
        {
            "pyproject.toml": """
                [tool.index]
                token = "hunter2"
                [tool.pytest.ini_options]
                asyncio_mode = "auto"
                addopts = "-x -n 4 --cov=shop --strict-markers -m 'not slow'"
                markers = ["slow: takes long"]
                filterwarnings = ["error"]
            """,
            ".env": "KEY=hunter2",
            "notes.txt": "hunter2",
            "deploy.py": "KEY = 'hunter2'",
            f"{source}shop/__init__.py": "from .cart import total",
            f"{source}shop/cart.py": WRONG,
            f"{source}shop/money.py": "import pydantic_core\ndef cents(n): return 100 * n",
            f"{source}shop/rates.py": """
                from pathlib import Path
                TAX = int(Path(__file__).with_name("tax.txt").read_text())
            """,
            f"{source}shop/tax.txt": "7",
            f"{source}shop/spare.py": "TAX = 7",
            "tests/conftest.py": """
                import json, pathlib, pytest
                @pytest.fixture
                def order():
                    return json.loads((pathlib.Path(__file__).parent / "data/order.json").read_text())
            """,
            "tests/data/order.json": "2",
            "tests/data/credentials.json": "hunter2",
            "tests/test_cart.py": """
                import pathlib, pytest
                from shop.cart import total
                async def test_total(order): assert await total(order) == 207
                def test_files(tmp_path, capsys):
                    (tmp_path / ".env").write_text(pathlib.Path("tests/data/order.json").read_text())
                @pytest.mark.slow
                def test_slow(): assert False
            """,
        },
    )
    (folder / "tests/data/link.json").symlink_to(folder / ".env")
    return folder / "tests/test_cart.py", folder / f"{source}shop/cart.py"


@pytest.mark.parametrize("source", ["", "src/"])
async def test_a_module_is_tested_in_its_project(tmp_path, source):
    tests, draft = shop(tmp_path, source)
    user_tests = await opened(tests, draft=draft)
    wrong = await user_tests.check(WRONG)
    assert statuses(wrong) == ["fail", "pass"]
    assert wrong[0].detail.startswith("await total(2) gave 193; expected 207\nline 4 of test_cart.py")
    assert (
        statuses(await user_tests.check(RIGHT.replace("import rates", "import spare as rates")))
        == ["pass"] * 2
    )
    assert draft.read_text() == WRONG


async def test_no_secret_is_copied(tmp_path):
    tests, draft = shop(tmp_path, "")
    versions = Versions(task_for(tests, draft=draft))
    greedy = "import deploy\nopen('notes.txt'), open('.env')"
    reads_all = """
        import pathlib
        files = [each for each in pathlib.Path().rglob("*") if each.is_file()]
        found = [str(each) for each in files if b"hunter" + b"2" in each.read_bytes()]
        raise SystemError(found)
    """
    findings = await judged("# 'notes.txt', '.env'" + dedent(reads_all), tests, draft=draft)
    assert "SystemError: []" in findings[0].detail
    assert not {"deploy.py", "notes.txt", ".env"} & set(versions.of(greedy).files)
    assert not any(name.startswith("tests/") for name in versions.trees.files(greedy))


async def test_the_copy_wins_over_an_editable_install_and_other_editables_come_along(tmp_path):
    tests, draft = shop(tmp_path / "shop", "src/")
    write(tmp_path, {"library/units.py": "CENTS = 100", "library/.env": "KEY=1"})
    write(tmp_path, {"shop/src/shop/money.py": "from units import CENTS\ndef cents(n): return CENTS * n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    paths = [tmp_path / "shop/src", tmp_path / "library", sysconfig.get_path("purelib")]
    (next(tmp_path.glob("venv/lib/*/site-packages")) / "all.pth").write_text("\n".join(map(str, paths)))
    findings = await judged(RIGHT, tests, draft=draft, python=str(tmp_path / "venv/bin/python"))
    assert statuses(findings) == ["pass", "pass"]


@pytest.mark.parametrize(
    ("files", "draft", "statement", "module"),
    [
        ({}, "calc.py", "from calc import add", "calc"),
        ({"solution.py": ADD}, "calc.py", "from solution import add", "calc"),
        ({}, "my-calc v2.py", "from calc import add", "solution"),
        ({}, "operator.py", "from operator import add", "solution"),
        ({"calc.py": ADD}, "old.py", "from calc import add", "calc"),
        ({"calc.py": ADD}, None, "from calc import add", "calc"),
        ({"pkg/__init__.py": ""}, None, "from pkg.calc import add", "pkg.calc"),
        ({}, "pkg/calc.py", "from pkg.calc import add", "pkg.calc"),
        ({}, "pkg/__init__.py", "from pkg import add", "pkg"),
        ({"pkg/__init__.py": "from .calc import *"}, "pkg/calc.py", "from pkg import add", "pkg.calc"),
    ],
)
async def test_the_tests_meet_the_version_and_no_other_module(tmp_path, files, draft, statement, module):
    test = f"{statement}\ndef test_it(): assert add(1, 2) == 3"
    write(tmp_path, {**files, "test_calc.py": test, **({draft: ADD} if draft else {})})
    fields = {"draft": draft and tmp_path / draft, "request": "Write add"}
    assert Versions(task_for(tmp_path / "test_calc.py", **fields)).trees.module == module
    user_tests = await opened(tmp_path / "test_calc.py", **fields)
    assert statuses(await user_tests.check(SUBTRACT)) == ["fail"]
    assert statuses(await user_tests.check(ADD)) == ["pass"]


async def test_tests_of_some_other_module_are_refused(tmp_path):
    write(
        tmp_path,
        {"calc.py": ADD, "other.py": "x = 1", "test_it.py": "import other\ndef test_it(): assert other.x"},
    )
    with pytest.raises(UsageError, match="never imports the code"):
        await opened(tmp_path / "test_it.py", draft=tmp_path / "calc.py")


async def test_a_broken_conftest_is_refused(tmp_path):
    tests, draft = shop(tmp_path, "")
    write(tmp_path, {"tests/conftest.py": "import absent_module"})
    with pytest.raises(UsageError, match=r"line 1 of tests/conftest.py needs the module absent_module"):
        await opened(tests, draft=draft)


async def test_a_draft_that_does_not_parse_still_gets_its_siblings(tmp_path):
    write(tmp_path, {"main.py": "from helper import (\n  x)\ndef f(:", "helper.py": "x = 5"})
    project = Versions(task_for(draft=tmp_path / "main.py")).trees
    job = Job("import main; send(main.x)", project.files("from helper import x"), path=project.roots)
    assert (await Sandbox().run(job)).records == [5]


def test_a_draft_cannot_name_what_lies_between_it_and_the_tests(tmp_path):
    draft = "def f(d): return open('diary/today.txt'), d['notes'], name.endswith('.txt')"
    files = {
        "diary/today.txt": "",
        "a/b/other.txt": "",
        "c/d/test_f.py": "assert f()",
    }
    write(tmp_path, {**files, "a/b/f.py": draft})
    project = Versions(task_for(tmp_path / "c/d/test_f.py", draft=tmp_path / "a/b/f.py"))
    assert set(project.of(draft).files) == {"a/b/f.py", "c/d/test_f.py"}


async def test_a_coding_line_does_not_garble_the_text():
    code = "# -*- coding: latin-1 -*-\ndef f(): return 'é'"
    assert statuses(await judged(code, "assert f() == '\\xe9'")) == ["pass"]


def test_a_file_cannot_be_its_own_tests(tmp_path):
    write(tmp_path, {"calc.py": ADD})
    with pytest.raises(UsageError, match="both the code and its tests"):
        Versions(task_for(tmp_path / "calc.py", draft=tmp_path / "calc.py"))


def test_an_interpreter_that_does_not_exist_is_refused(tmp_path):
    with pytest.raises(UsageError, match="is not a program"):
        Versions(task_for(python=str(tmp_path)))


def test_paths_may_lead_up_out_of_the_working_folder(tmp_path, monkeypatch):
    write(tmp_path, {"calc.py": ADD, "tests/test_calc.py": "from calc import add\nassert add(1, 2) == 3"})
    monkeypatch.chdir(tmp_path / "tests")
    assert redraft.check(Path("../calc.py"), recipe="code", tests=Path("../tests/test_calc.py")).passed


def through_a_fixture(folder):
    files = {
        "pyproject.toml": "",
        "pkg/__init__.py": "from .calc import add",
        "pkg/calc.py": ADD,
        "tests/conftest.py": "import pytest, pkg\n@pytest.fixture\ndef sums():\n    return [pkg.add(1, 2)]",
        "tests/test_calc.py": "def test_sums(sums):\n    assert len(sums) == 1 and sums == [3]",
    }
    write(folder, files)
    return {"recipe": "code", "tests": folder / "tests/test_calc.py"}


@pytest.mark.parametrize("copy", ["project/pkg/calc.py.orig", "elsewhere/old.py"])
def test_an_old_copy_is_tested_in_the_place_of_its_module(tmp_path, copy):
    options = through_a_fixture(tmp_path / "project")
    write(tmp_path, {copy: SUBTRACT})
    assert redraft.compare(tmp_path / copy, tmp_path / "project/pkg/calc.py", **options).verdict == "better"


def test_tests_whose_fixtures_reach_only_other_code_are_refused(tmp_path):
    with pytest.raises(UsageError, match="never imports the code"):
        redraft.check("def other(): ...", **through_a_fixture(tmp_path))


def test_a_value_in_addopts_is_not_taken_for_a_plugin(tmp_path):
    files = {
        "calc.py": ADD,
        "old.py": SUBTRACT,
        "pytest.ini": "[pytest]\npythonpath = .\naddopts = --tb short -p no:cacheprovider",
        "tests/test_calc.py": "from calc import add\ndef test_add():\n    assert add(1, 2) == 3",
    }
    write(tmp_path, files)
    tests = [tmp_path / "tests/test_calc.py"]
    assert redraft.compare(tmp_path / "old.py", tmp_path / "calc.py", tests=tests).verdict == "better"

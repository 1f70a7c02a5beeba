import random
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from redraft.text.python.source import parse, runnable, syntax_error

FUNCTION = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
DEMOS = [
    "print(fib(10))",
    "assert fib(3) == 99",
    "n = int(input('n? '))\nresult = fib(n)\nprint(result)",
    "result = fib(100)\nprint(\n    result,\n)",
    "for i in range(5):\n    print(i, fib(i))",
    "fib(100)",
    "try:\n    fib(-1)\nexcept ValueError as error:\n    print(error)",
    "while True:\n    text = input()",
]


@pytest.mark.parametrize("demo", DEMOS)
def test_demo_code_is_blanked(demo):
    code = f"{FUNCTION}{demo}\n"
    assert runnable(code) == FUNCTION + "\n" * (demo.count("\n") + 1)


@pytest.mark.parametrize(
    "code",
    [
        "def build():\n    return [1]\nTABLE = build()\ndef first():\n    return TABLE[0]\n",
        "rules = {}\ndef add(name):\n    rules[name] = 1\nadd('a')\n",
        "def load():\n    global table\n    table = 1\nload()\n",
        "try:\n    import numpy\nexcept ImportError:\n    print('slow')\ndef f():\n    return 1\n",
        "from functools import cache\ndef f(n):\n    return n\nf = cache(f)\n",
        "class Config:\n    pass\nsettings = Config()\n",
        "def f():\n    return 1\nif __name__ == '__main__':\n    print(f())\n",
        "n = int(input())\nprint(n * 2)\n",
        "def broken(:\n",
    ],
)
def test_set_up_and_scripts_are_kept(code):
    assert runnable(code) == code


@pytest.mark.parametrize("call", ["main()", "sys.exit(main())", "raise SystemExit(main())"])
def test_an_unguarded_main_is_not_run(call):
    definitions = "import sys\ndef main():\n    print(input())\n"
    assert runnable(f"{definitions}{call}\n") == f"{definitions}\n"


def test_a_shared_line_keeps_its_other_statement():
    assert "LIMIT = 'é'" in runnable(f"{FUNCTION}LIMIT = 'é'; print(1,\n2); OTHER = 2\n")


def test_any_mixture_still_compiles_with_its_lines_in_place():
    rng = random.Random(1)
    parts = [*DEMOS, "X = 1; print(X)", "print('é'); Y = 2", "import os", "# note", FUNCTION]
    for _ in range(200):
        code = "\n".join([FUNCTION, *rng.choices(parts, k=5), "def last():\n    pass\n"])
        assert syntax_error(runnable(code)) is None
        assert parse(runnable(code)).body[-1].lineno == parse(code).body[-1].lineno


@pytest.mark.parametrize("code", ["return 1", "x = '\0'", "(" * 500, "x = " + "-" * 100_000 + "1"])
def test_what_cannot_compile_is_a_syntax_error(code):
    assert isinstance(syntax_error(code), SyntaxError)


def test_threads_may_parse_at_once():
    class Litter:
        """Its finalizer lets another thread in while the parser builds its tree."""

        def __init__(self):
            self.cycle = self

        def __del__(self):
            time.sleep(1e-4)

    def work(number):
        Litter()
        return parse(f"x = {'[' * (number % 9)}{list(range(400))}{']' * (number % 9)}  # {number}")

    filters = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(100)))
    assert warnings.filters == filters

import textwrap

import pytest

from redraft.loop.replies import ParsedReply, Unreadable, read_code

CODE = "def double(n):\n    return n * 2\n"
OLD = "def double(n):\n    return n + 2\n"


def fenced(code, label="python"):
    return f"```{label}\n{code}```\n"


@pytest.mark.parametrize(
    "reply",
    [
        CODE,
        fenced(CODE),
        fenced(CODE, ""),
        fenced(CODE, " Python3"),
        fenced(CODE, 'py title="double.py"'),
        fenced(CODE, "python:double.py"),
        fenced(CODE, "text"),
        fenced("python\n" + CODE, ""),
        fenced(CODE).replace("\n", "\r\n"),
        f"~~~python\n{CODE}~~~",
        f"````python\n{CODE}```\nDone.",
        f"```python\n{CODE}",
        f"```python\n{CODE}\nThis doubles its argument.",
        f"```python\n{CODE.rstrip()}```\nDone.",
        f"```python\n{CODE}``` That is all.",
        f"Try this: ```python\n{CODE}```",
        f"```{CODE}```",
        f"```python {CODE}```",
        f"{CODE}```\nThat is all.",
        "1. Write it:\n" + textwrap.indent(fenced(CODE), "   ") + "2. Run it.",
        textwrap.indent(fenced(CODE), "> "),
        f"```python\n{CODE}```sh\npython double.py\n```",
        f"<think>\n{fenced(OLD)}</think>\n{fenced(CODE)}",
        f"Perhaps\n{fenced(OLD)}No.\n</think>\n{fenced(CODE)}",
        f"<draft>\n{CODE}</draft>",
        f"<draft>\n{fenced(CODE)}</draft>",
        f"Here is the function:\n\n{CODE}\nIt runs in constant time.",
        f"here you go:\n{CODE}hope this helps you",
        f"Sure!\n\n{CODE}\n### Explanation\n- It multiplies.",
        f"{CODE}\nExample usage:\n\nprint(double(2))\n",
        f"{CODE}\nIt gives:\n{fenced('4' + chr(10), '')}",
        textwrap.indent(CODE, "    "),
        " " + CODE,
    ],
)
def test_one_program_in_any_wrapping(reply):
    assert read_code(reply).text == CODE


@pytest.mark.parametrize(
    "parts",
    [
        ["The faulty line:", ("return n +\n", ""), "Corrected:", (CODE,), "Run it:", ("python d.py\n", "sh")],
        [(CODE,), "Usage:", ("print(double(2))\n",), "Output:", ("4\n", "")],
        [(CODE,), ("n = 2\nprint(double(n))\n",), ("4\n", "")],
        [(CODE,), ("from solution import double\n",), (">>> double(2)\n4\n",)],
        [(CODE,), ("import pytest\ndef test_double():\n    assert double(2) == 4\n",)],
        [(CODE,), "An example:", ("def main():\n    print(double(2))\n",)],
        ["Your original code:", (OLD,), "It adds. This multiplies:", (CODE,)],
        [(OLD,), "Here is the fixed version:", (CODE,)],
        ["**After**", (CODE,), "**Before**", (OLD,)],
        [("# Before\n" + OLD,), (CODE,)],
        [(CODE,), "Alternatively, a faster way:", ("def double(n):\n    return n << 1\n",)],
        [(CODE,), "The key line is:", ("    return n * 2\n",)],
        [(CODE,), (CODE,)],
        ["Keeping the original signature:", (CODE,), ("print(double(2))\n",)],
        [("def double(n)\n",), (CODE,)],
        [("pip install numpy\n", "bash"), (CODE, "")],
    ],
)
def test_the_program_is_chosen_among_blocks(parts):
    reply = "\n".join(part if isinstance(part, str) else fenced(*part) for part in parts)
    assert read_code(reply).text == CODE


def test_a_program_split_over_blocks_is_joined():
    pieces = ["import math\n", "SIDES = 4\n", CODE, "def area(r):\n    return double(math.pi) * SIDES\n"]
    reply = "And:\n".join(map(fenced, pieces)) + fenced("print(area(1))\n")
    assert read_code(reply).text == "\n\n".join(pieces)


def test_steps_give_way_to_the_complete_program():
    whole = f"import math\n\n{CODE}\ndef area(r):\n    return double(r)\n"
    assert read_code(fenced("import math\n") + fenced(CODE) + "All together:\n" + fenced(whole)).text == whole


def test_a_script_in_steps_is_joined():
    steps = ["rows = open('a').readlines()\n", "print(len(rows))\n"]
    assert read_code("Now:\n".join(map(fenced, steps))).text == "\n\n".join(steps)


@pytest.mark.parametrize(
    "code",
    [
        "HELP = '''\n```sh\nmake all\n```\n'''\nprint(HELP)\n",
        'def f():\n    """Use:\n\n```\nf()\n```\n    """\n',
        'def f():\n    """Use:\n\n    ```python\n    f()\n    ```\n    """\n',
        'FENCE = "```"\n# ends with ```\nx = 1\n',
        'TAGS = """\n<think>\na\n</think>\n<note>b</note>\n"""\n',
        'def strip(s):\n    return s.split("</think>")[-1]\n',
        'TEXT = """\nThis is a sentence.\n"""\nPATTERN = "\\d"\n',
    ],
)
@pytest.mark.filterwarnings("error")
def test_fences_and_tags_inside_code_are_data(code):
    assert read_code(code).text == code
    assert read_code(f"Here it is:\n\n{code}\nThat is all.").text == code
    assert read_code(f"Here:\n{fenced(code)}Run:\n{fenced('python a.py' + chr(10), 'sh')}").text == code
    assert read_code(f"```python\n{code}").text == code


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", '#no space\n"A docstring."\nimport os\n\n## Settings\nDEBUG = True\n'),
        ("yaml", "- name: web\n  port: 80\n\n- name: db\n"),
        ("bash", "set -e\n\n## Usage: run it.\necho Done.\n"),
    ],
)
def test_bare_code_that_looks_like_prose_is_kept_whole(language, code):
    assert read_code(code, language=language).text == code


def test_broken_code_is_returned_for_the_checks():
    broken = "def double(n)\n    return n * 2\n"
    assert read_code(fenced(broken) + "Usage:\n" + fenced("double(2)\n")).text == broken
    assert read_code(fenced(OLD) + "Corrected:\n" + fenced(broken)).text == broken
    assert read_code(f"Here it is:\n{broken}\nIt doubles.").text == broken


def test_two_versions_with_nothing_to_choose_by_are_asked_again():
    with pytest.raises(Unreadable, match="one code block"):
        read_code(f"Option 1:\n{fenced(OLD)}Option 2:\n{fenced(CODE)}")


@pytest.mark.parametrize("reply", ["I cannot help with that.", "Sorry", ""])
def test_a_reply_without_code_is_returned_as_it_is(reply):
    assert read_code(reply) == ParsedReply(reply)


def test_unfinished_reasoning_holds_no_code():
    assert read_code(f"<think>\n{fenced(CODE)}").text == ""


@pytest.mark.parametrize(
    "reply",
    [
        f"{fenced(CODE)}It multiplies.",
        f"Sure:\n{fenced(CODE)}<note>It multiplies.</note>",
        f"{CODE}\n<note>It multiplies.</note>",
        fenced(f"{CODE}<note>It multiplies.</note>\n"),
    ],
)
def test_the_explanation(reply):
    assert read_code(reply) == ParsedReply(CODE, "It multiplies.")


def test_a_long_explanation_is_shortened():
    assert len(read_code(fenced(CODE) + "It multiplies. " * 500).explanation) < 600


@pytest.mark.parametrize(
    ("language", "label", "code", "usage"),
    [
        (
            "javascript",
            "js",
            "/**\n * ```\n * twice(1)\n * ```\n */\nconst twice = (n) => n * 2;\n",
            "twice(2);\n",
        ),
        (
            "rust",
            "rs",
            "/// ```\n/// twice(1);\n/// ```\npub fn twice(n: i32) -> i32 {\n    n * 2\n}\n",
            "twice(2);\n",
        ),
        ("c", "c", "int twice(int n) {\n    return n * 2;\n}\n", "twice(2);\n"),
        ("sql", "sql", "SELECT name\nFROM users;\n", "SELECT 1;\n"),
        ("bash", "sh", "cat <<EOF\n```text\nhi\n```\nEOF\n", "./run.sh\n"),
    ],
)
def test_other_languages(language, label, code, usage):
    reply = f"Here:\n{fenced(code, label)}Example:\n{fenced(usage, label)}{fenced(CODE)}"
    assert read_code(reply, language=language).text == code
    if language != "bash":
        assert read_code(f"Here it is:\n\n{code}\nThat is all.", language=language).text == code

from redraft.text.python.function import locate, replacement


def revised(module, name, reply):
    start, end = span = locate(module, name)
    names = {}
    exec(module[:start] + replacement(module, span, name, reply) + module[end:], names)
    return names


def test_a_method_gets_the_imports_of_its_header_and_of_its_body():
    reply = "import math\nfrom functools import cache\n@cache\ndef root(self, n):\n    return math.isqrt(n)"
    assert revised("class A:\n    def root(self, n):\n        pass\n", "root", reply)["A"]().root(9) == 3


def test_a_table_comes_with_the_statements_that_fill_it():
    reply = "T = {}\nfor i in range(3):\n    T[i] = i * i\ndef f(n):\n    return T[n]\nprint(f(9))"
    assert revised("def f(n):\n    pass\n", "f", reply)["f"](2) == 4


def test_a_module_indented_with_tabs_stays_so():
    module = "def f(n):\n\tpass\n"
    reply = "def f(n):\n    if n:\n        return '''a\n    b'''"
    assert (
        replacement(module, locate(module, "f"), "f", reply)
        == "def f(n):\n\tif n:\n\t\treturn '''a\n    b'''"
    )

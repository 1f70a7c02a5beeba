import pytest

import redraft
from redraft.files.syntax import broken_syntax
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY

# Each sound text, and the part whose loss breaks it.
FILES = {
    "a.js": ("function f(a) {\n  return `${a}` + /[(]/.source + 1;\n}\n", "}\n"),
    "a.mjs": ("export const a = [1, 2];\n", ","),
    "a.jsx": ("const a = <b>{1}</b>;\n", "</b>"),
    "a.ts": ("const a = <number>f(1);\n", ")"),
    "a.tsx": ("const a: N = <b id='1' />;\n", "/>"),
    "a.go": ("package m\n\nfunc f() int { return 1 }\n", "}"),
    "a.rs": ('fn f() -> i32 { let _s = r""; 1 }\n', ";"),
    "A.java": ("class A { int x = 1; }\n", ";"),
    "a.c": ("int f(void) { return 1; }\n", ";"),
    "a.h": ("template <class T> T f() { return T(1); }\n", "}"),
    "a.cs": ("class A { int x = 1; }\n", "}"),
    "a.rb": ("def f\n  1\nend\n", "end"),
    "a.php": ("<?php echo 1; echo 2;\n", " 2"),
    "a.sh": ("if true; then\n  echo 1\nfi\n", "fi"),
    "a.lua": ("local s = [[]]\nif s then print(1) end\n", "end"),
    "a.kt": ("fun f(): Int {\n    return 1\n}\n", "}"),
    "a.swift": ("func f() -> Int {\n    return 1\n}\n", "}"),
    "a.tf": ('variable "a" {\n  default = 1\n}\n', "}"),
    "a.scss": ("$a: 1px;\na { b { top: $a; } }\n", "}"),
    "a.html": ("<p>1 < 2 & 3<script type=importmap>{:</script>\n<script>f(1);</script>\n", ")"),
    "a.vue": ('<template><b/></template>\n<script lang="ts">let a: N = f(1)</script>\n', ")"),
    "a.sql": ("SELECT TOP 1 a FROM t WHERE a IN (2, 3);\n", ")"),
    "a.json": ('{"a": 1, "b": 2}\n', ","),
    "tsconfig.json": ('{\n  // Why.\n  "a": 1,\n  "b": [2],\n}\n', "]"),
    "a.jsonl": ('{"a": 1}\n{"a": 2}\n', "}"),
    "a.yml": ('a: !Ref 1\n---\nb: "c"\n', '"\n'),
    "a.toml": ('[a]\nb = "1"\n', '"\n'),
    "a.xml": ('<?xml version="1.0" encoding="utf-16"?><a><b>1</b></a>\n', "</b>"),
    "a.ini": ("[a]\nb = 1\n", "[a]\n"),
    "a.csv": ('a,b\n1,"c, d"\n', '"'),
    "a.pyi": ("def f(a: int = 1) -> int: ...\n", ")"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_sound_edit_passes_and_a_broken_one_does_not(name):
    text, needed = FILES[name]
    head, _, tail = text.rpartition(needed)
    assert broken_syntax(name, text, text.replace(" 1", " 7").replace("(1", "(7") + "\n") is None
    assert broken_syntax(name, text, head + tail)


def test_the_fault_is_placed():
    assert broken_syntax("a.js", "f(1);\n", "f(1);\nf(2;\n") == "line 2: ) is missing"
    page = "<p>\n<script>\nf(1);\n</script>\n<script>\nf(2);\n</script>\n"
    assert broken_syntax("a.html", page, page.replace("2)", "2")) == "line 6: ) is missing"


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.c", "void f() { each(a, b) { g(); } }\n", "void f() { each(a, b) { each(c, d) { g(); } } }\n"),
        ("chart.yaml", "{{- if .A }}\na: 1\n{{- end }}\n", "{{- if .A }}\na: 2\n{{- end }}\n"),
        ("a.sql", "SELECT a FROM t\n", "{% set b = 1 %}\nSELECT a FROM {{ ref('t') }}\n"),
        ("a.js", "function f( {\n", "function f() {}\n"),
        ("a.c", "int f(void);\n", "API int f(void) NO_RETURN(1) PURE;\n"),
        ("new.sql", "", "\\set ON_ERROR_STOP on\nSELECT 1;\n"),
        ("a.unknown", "()", "("),
    ],
)
def test_what_the_parser_cannot_judge_is_not_called_broken(name, before, after):
    assert broken_syntax(name, before, after) is None


@pytest.mark.parametrize(("asked", "unusable"), [("Add b.", True), ("Convert it to YAML.", False)])
def test_a_run_rejects_a_broken_file_unless_it_may_be_a_translation(tmp_path, asked, unusable):
    (draft := tmp_path / "a.json").write_text('{"a": [1]}\n')
    model = ScriptedModel(critique=FAULTY, revise="```\na: [1]\n```")
    run = redraft.run(asked, draft=draft, recipe="code", model=model, rounds=1)
    assert ("no longer parses" in (run.versions[1].unusable or "")) == unusable

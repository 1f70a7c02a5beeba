import pytest

from redraft.checks.grounding import Grounding
from redraft.core.evidence import Finding
from redraft.core.protocols import Subject
from redraft.core.task import Document, Recipe, Task

RECIPE = Recipe(name="summary", prompts={}, measure=("grounding", "coverage"))
DRAFT = "Priya hired 12 engineers in Leeds. The launch is on Monday."
POST = """---
title: Caching
---
It is really very fast, as [the notes](https://example.com/a_(b)) say.

```python
cache.get(1)
```

See ![a chart](img/chart.png) and [more][1].

[1]: ../more.md
"""


def grounding(request: str = "", draft: str = "", source: str = "", recipe: Recipe = RECIPE) -> Grounding:
    sources = (Document(text=source),) if source else ()
    return Grounding(
        Task(request=request, recipe=recipe, draft=Document(text=draft) if draft else None, sources=sources)
    )


def findings(text: str, **task: str) -> dict[str, Finding]:
    return {found.check: found for found in grounding(recipe=RECIPE, **task).report(Subject(text)).findings}


def test_without_a_source_nothing_is_claimed() -> None:
    assert findings("It rose 7%.") == {}
    assert "not verified" in grounding().brief.remarks[0]
    assert "not verified" in grounding(draft=DRAFT).brief.remarks[0]
    assert grounding(source=DRAFT).brief.remarks == ()


def test_a_recipe_without_grounding_says_so() -> None:
    checks = grounding(source=DRAFT, recipe=Recipe(name="creative", prompts={}))
    assert checks.report(Subject("It rose 7%.")).findings == ()
    assert "not verified" in checks.brief.remarks[0]


def test_the_finding_counts_and_quotes_the_items() -> None:
    found = findings("Priya hired 15 engineers in York.", source=DRAFT)["grounding"]
    assert (found.tier, found.status, found.value, found.noise) == ("measured", "fail", 2, 0)
    assert found.quotes == ("15", "York")
    assert 'the number "15", the name "York"' in found.detail


def test_the_request_supports_its_facts_but_not_its_length() -> None:
    found = findings("Acme hired 50 engineers.", source=DRAFT, request="Summarise for Acme in 50 words")
    assert found["grounding"].quotes == ("50",)


@pytest.mark.parametrize(
    ("asked", "edit", "flagged"),
    [
        ("tighten this", DRAFT, ()),
        ("tighten this", "Priya hired twelve engineers.", ()),
        ("tighten this", "Priya hired about 10 engineers in York.", ("10", "York")),
        ("add statistics", DRAFT + " Output rose 40%.", ()),
        ("add a quote from a customer", DRAFT + ' "We love it," said Tom Reed.', ()),
        ("continue the story", DRAFT + " Then Omar bought 3 boats.", ()),
        ("change the date to Friday", "Priya hired 13 engineers. The launch is on Friday.", ("13",)),
        ("change the date to Friday", "The launch is on Tuesday.", ("Tuesday",)),
        ("move the launch date back a day", "The launch is on Tuesday.", ()),
        ("round the numbers", "Priya hired about 10 engineers in York.", ("York",)),
        ("anonymise it", "Alice hired 13 engineers.", ("13",)),
        (
            "translate into German",
            "Priya hat 13 Leute für die Stadt Leeds. Der Start ist am Montag.",
            ("13",),
        ),
        ("make it warmer, but don't add statistics", DRAFT + " Output rose 40%.", ("40%",)),
        ("fix the grammar without changing any numbers", "Priya hired 13 engineers.", ("13",)),
        ("fix typos and keep the numbers", "Priya hired 13 engineers.", ("13",)),
        ("rewrite this data report", "Priya hired 13 engineers.", ("13",)),
        ("keep it short and add some figures", DRAFT + " Output rose 40%.", ()),
    ],
)
def test_an_edit_may_change_only_what_was_asked(asked: str, edit: str, flagged: tuple[str, ...]) -> None:
    assert findings(edit, draft=DRAFT, request=asked)["grounding"].quotes == flagged


@pytest.mark.parametrize(
    ("edit", "value"),
    [
        ("It cost $7m.", 1),
        ("The cost was $7m.", 1),
        ("It cost $5m.", 0),
        ("It cost a lot.", 0),
        ("It cost $8m.", 2),
    ],
)
def test_with_a_source_and_a_draft_the_source_decides(edit: str, value: int) -> None:
    assert findings(edit, draft="It cost $7m.", source="It cost $5m.")["grounding"].value == value


def test_kept_applies_only_to_a_draft_with_such_parts() -> None:
    assert "kept" not in findings(DRAFT, draft=DRAFT)
    edited = POST.replace("really very ", "").replace("the notes", "notes")
    assert findings(edited, draft=POST, request="tighten this")["kept"].status == "pass"


@pytest.mark.parametrize(
    ("old", "new", "named", "asked"),
    [
        ("title: Caching", "title: Caches", "front matter", "improve the title"),
        ("get(1)", "get(2)", "cache.get(1)", "fix the bug in the code"),
        ("a_(b)", "a", "example.com/a_(b)", "update the links"),
        ("![a chart](img/chart.png)", "", "img/chart.png", "remove the images"),
        ("[1]: ../more.md", "", "../more.md", "turn this into a tweet"),
        ("cache.get(1)", "", "code block", "summarise it"),
    ],
)
def test_structure_must_survive_unless_asked(old: str, new: str, named: str, asked: str) -> None:
    edited = POST.replace(old, new)
    found = findings(edited, draft=POST, request="tighten this, and do not change the code or links")["kept"]
    assert (found.tier, found.status) == ("required", "fail")
    assert named in found.detail
    allowed = findings(edited, draft=POST, request=asked).get("kept")
    assert allowed is None or allowed.status == "pass"


def test_coverage_names_what_a_summary_leaves_out() -> None:
    source = (
        "The council will close the old bridge for repairs next spring. "
        "Engineers found cracks in the bridge. Ferry fares will rise sharply to pay for extra "
        "ferry crossings. Ferry passengers oppose higher fares."
    )
    partial = "The council will close the bridge for repairs, as engineers found cracks."
    checks = grounding(source=source)
    assert any("Ferry" in remark for remark in checks.report(Subject(partial)).remarks)
    assert checks.report(Subject(partial + " Ferry fares will rise, which passengers oppose.")).remarks == ()


def test_the_end_of_a_long_source_counts() -> None:
    source = "The river runs past the mill. " * 20_000 + "Okafor counted 731 herons."
    assert findings("Okafor counted 731 herons and 732 ducks.", source=source)["grounding"].quotes == ("732",)


@pytest.mark.parametrize("block", ["    make all --fast\n\n    make test", "<pre>make\nall</pre>"])
def test_code_without_a_fence_is_kept_too(block: str) -> None:
    draft = f"Then you really must run:\n\n{block}\n\nThat is all.\n"
    assert findings(draft.replace("really ", ""), draft=draft)["kept"].status == "pass"
    assert findings(draft.replace("make", "do"), draft=draft)["kept"].status == "fail"


@pytest.mark.parametrize(
    "draft", ["Title\n\n\tIt cost $5, which was a lot.\n", "- Item\n\n    more on and/or about it\n"]
)
def test_indented_prose_is_not_code(draft: str) -> None:
    assert "kept" not in findings(draft, draft=draft)

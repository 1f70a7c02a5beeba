import pytest

import redraft
from redraft.core.effects import undone
from redraft.core.evidence import Finding
from redraft.core.protocols import Subject
from redraft.core.task import Document, Recipe, Task
from redraft.prose.facts import Grounding
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY

RECIPE = Recipe(name="summary", prompts={}, measure=("grounding", "coverage"))
DRAFT = "Priya hired 12 engineers in Leeds. The launch is on Monday."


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
    assert grounding(draft=DRAFT, request="Copy-edit this.").brief.remarks == ()
    assert "not verified" in grounding(draft=DRAFT, request="Add some statistics.").brief.remarks[0]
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


def distortions(before, after, request="", **options):
    effects = redraft.compare(before, after, request=request or None, **options).after.contrast.effects
    return [effect for effect in effects if effect.kind == "distorted" and effect.counts]


@pytest.mark.parametrize(
    ("before", "after", "asked"),
    [
        (
            "We meet on Wendesday, 5 Febuary, at noon.",
            "We meet on Wednesday, 5 February, at noon.",
            "Fix the typos.",
        ),
        (
            'It said "we are closed untill its safe".',
            'It said "we are closed until it’s safe".',
            "Proofread.",
        ),
        ('She said "we saw the the sea".', 'She said "we saw the sea".', "Fix the grammar."),
        (
            "We sent fourty to Micheal in Edinbrugh.",
            "We sent forty to Michael in Edinburgh.",
            "Check the spelling.",
        ),
        (
            "# Ferns\n\nWater them weekly.",
            '# "Frondly" Advice on Ferns\n\nWater them weekly.',
            "Give it a new title.",
        ),
        (
            "The London office opens on 5 March at 3pm, with 1,200 desks that cost $2.6 billion.",
            "Das Londoner Büro öffnet am 5. März um 15 Uhr mit 1.200 Tischen, die 2,6 Milliarden kosten.",
            "Translate it into German.",
        ),
        ("The office in London is open.", "Le bureau de Londres est ouvert.", "Mets ce texte en français."),
        ("It weighs 10 lb in all.", "It weighs 4.5 kg in all.", "Tighten this."),
    ],
)
def test_what_is_asked_for_is_no_departure(before, after, asked):
    compared = redraft.compare(before, after, request=asked)
    assert compared.verdict == "same", compared.reason


@pytest.mark.parametrize(
    ("old", "new", "asked"),
    [
        ("June", "July", "Fix the typos."),
        ("Austria", "Australia", "Fix the typos."),
        ("5 Febuary", "6 February", "Fix the typos."),
        ("now open", "not open", "Fix the typos."),
        ("Febuary", "February", "Tighten this."),
        ("50 mcg", "50 mg", "Tighten this."),
        ("took 50 mcg", "took 55 mcg", "Translate it into French."),
        ("hired 12", "hired 30", "Tighten this."),
        ("in Leeds in", "in Austria in", "Tighten this."),
        (" It took", " Sales rose 40%. It took", "Tighten this."),
    ],
)
def test_an_unasked_change_is_a_distortion_that_can_be_undone(old, new, asked):
    draft = "We hired 12 in Leeds in June. It took 50 mcg.\n\n"
    draft += 'On 5 Febuary, 30 shops in Austria said "we are now open".'
    edit = draft.replace(old, new)
    (effect,) = distortions(draft, edit, asked)
    assert undone(edit, effect.undo) == draft


def test_figures_may_move_only_with_their_words():
    draft = "It is £5 for the adult and £3 for the child."
    assert distortions(draft, "It is £3 for the adult and £5 for the child.", "Tighten this.")
    assert not distortions(draft, "It is £3 for the child and £5 for the adult.", "Tighten this.")


def test_a_met_limit_does_not_hide_a_changed_figure():
    draft = "It is really very much the case that we are sorry. You get a 10% credit."
    edit, asked = "We are sorry. You get a 15% credit.", "Cut this to 10 words at most."
    compared = redraft.compare(draft, edit, request=asked)
    assert compared.verdict == "worse" and 'the number "10%" became "15%"' in compared.reason
    run = redraft.run(asked, draft=draft, model=ScriptedModel(critique=FAULTY, revise=edit), rounds=1)
    assert (run.text, run.passed) == ("We are sorry. You get a 10% credit.", True)


def test_moving_towards_the_source_is_no_harm():
    assert not distortions("It cost $7m.", "It cost $5m.", source="It cost $5m, not $7m.")
    assert distortions("It cost $7m.", "It cost $8m.", source="It cost $5m.")


TRIAL = "The trial enrolled 120 adults. Liver damage was found in 9 adults, and the trial was paused."


@pytest.mark.parametrize(
    ("second", "gains"),
    [
        ("But 7.5% had liver damage, and the trial was paused.", False),
        ("Shares leapt 40% on Wall Street.", True),
    ],
)
def test_dropping_a_sentence_is_a_gain_only_if_the_source_lacks_it_all(second, gains):
    first = "The trial enrolled 120 adults."
    compared = redraft.compare(f"{first} {second}", first, source=TRIAL, request="Summarise the trial.")
    model = ScriptedModel(draft=f"{first} {second}", critique=FAULTY, revise=first)
    run = redraft.run("Summarise the trial.", source=TRIAL, model=model, rounds=1, judge=False)
    assert (compared.verdict == "better", run.verdict == "better") == (gains, gains)


def test_a_source_in_another_language_supports_only_figures():
    source = "The London office will open in May with 40 staff."
    text = "Le bureau de {} ouvrira en mai avec {} employés."
    assert (
        redraft.compare(text.format("Londres", 40), text.format("London", 40), source=source).verdict
        == "same"
    )
    checked = redraft.check(text.format("Londres", 41), source=source)
    assert checked.findings[0].quotes == ("41",) and "another language" in checked.remarks[0]

import random
from pathlib import Path

import pytest

from redraft.brief.required import Requirements
from redraft.core.task import Document
from tests.support.prose import inferred, prose_task


def rows(name):
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines if not line.startswith("#")]


BRIEFS = [row.split(" => ") for row in rows("briefs.txt")]
TRAPS = rows("traps.txt")


@pytest.mark.parametrize(("brief", "rules"), BRIEFS)
def test_stated_rules_are_read(brief, rules):
    assert inferred(brief) == set(rules.split(" | "))


@pytest.mark.parametrize("brief", TRAPS)
def test_a_trap_infers_nothing(brief):
    assert inferred(brief) == set()


def test_each_finding_shows_the_words_it_came_from():
    request = "A post, Under 200 words, no jargon like 'synergy', end with a question"
    findings = Requirements(prose_task(request)).check("Synergy wins.")
    assert [(finding.origin, finding.status) for finding in findings] == [
        ("Under 200 words", "pass"),
        ("no jargon like 'synergy'", "fail"),
        ("end with a question", "fail"),
    ]


@pytest.mark.parametrize(
    ("brief", "passes", "fails"),
    [
        ('Use the word "sea" at least three times.', "Sea, sea, seas.", "Sea, sea, season."),
        ('Don\'t use the word "very" more than twice.', "Very, very good.", "Very, very, very good."),
        ('Use the word "sea" exactly twice.', "Sea to sea.", "Sea to sea to sea."),
        ("Limit the use of 'very' to 2 times.", "Very, very good.", "Very, very, very good."),
        ("Limit the word very to once.", "Good.", "Very, very good."),
        ("No emoji.", "Done ✓ © 2020", "Done 🎉"),
        ("No hashtags.", "# Title\n\nWe are #1 in C#.", "We won #blessed"),
        ("No dashes.", "- a well-known fact", "A fact — well known"),
        ("End with a question.", "Hi Jo,\n\nCan you come?\n\nBest,\nSam", "Can you come? Tell me."),
    ],
)
def test_inferred_rules_separate_texts(brief, passes, fails):
    check = Requirements(prose_task(brief)).check
    assert [finding.status for finding in check(passes) + check(fails)] == ["pass", "fail"]


def test_what_no_program_can_check_becomes_questions():
    request = (
        "Write a note for new parents in a calm, warm tone. Cover sleep and feeding. Under 90 words. No "
        "jargon."
    )
    assert Requirements(prose_task(request)).brief.checklist == (
        "Is the tone calm, warm?",
        "Does it suit new parents?",
        "Does it cover sleep and feeding?",
        'Does it follow the instruction "No jargon"?',
    )


def test_a_limit_on_one_part_becomes_a_question():
    brief = Requirements(prose_task("List the risks. The first bullet must be short.")).brief
    assert brief.checklist == ('Does it follow the instruction "The first bullet must be short"?',)


@pytest.mark.parametrize(
    ("guide", "asked"), [("Use British spelling.", "British"), ("Be kind. " * 9, "every rule")]
)
def test_a_guide_is_opinion_and_always_has_a_place(guide, asked):
    request = " ".join(f"Mention topic {letter}." for letter in "abcdefgh")
    brief = Requirements(prose_task(request, guide=Document(text=guide))).brief
    assert len(brief.checklist) == 6
    assert asked in brief.checklist[-1]
    assert brief.requirements == ()


def test_a_huge_pasted_text_is_not_the_brief():
    assert inferred("Summarise this in 3 sentences:\n\n" + "Use no commas at all. " * 50_000) == {
        "sentences=3"
    }


@pytest.mark.parametrize("seed", range(4))
def test_any_request_gives_unique_checks_with_origins_from_it(seed):
    rng = random.Random(seed)
    briefs = [brief for brief, _ in BRIEFS] + TRAPS
    for _ in range(150):
        words = " ".join(rng.sample(briefs, 3)).split(" ")
        for _ in range(rng.randrange(4)):
            words[rng.randrange(len(words))] = rng.choice([*words, '"', "İ", "0", "(", "\n", "{}", "''", ":"])
        request = " ".join(words)
        findings = Requirements(prose_task(request)).check("Some text.")
        assert len({finding.check for finding in findings}) == len(findings), request
        assert all(finding.origin for finding in findings), request

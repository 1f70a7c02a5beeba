"""An order that the grammar makes no rule of is never dropped in silence."""

import functools

import pytest

import redraft
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN

TEXT = "Bread, warm and fresh, sells well. We need a loan."
ESSAY = "A baker wants a loan. Write an essay to be used in the application."


@pytest.mark.parametrize(
    ("before", "order"),
    [
        ("", "You are not allowed to use any commas"),
        (ESSAY, "The essay should be at least 20 sentences long"),
        (ESSAY, "Adverbs are forbidden"),
        (ESSAY, "There shouldn't be any adverbs"),
        (ESSAY, "Underline the main point"),
        (ESSAY, "Explain the risks too"),
        (ESSAY, "I'd rather it had a happy ending"),
        ("Write a note, but", "you may not name the bank"),
    ],
)
def test_it_is_unchecked_and_put_to_the_critic(before, order):
    critic = ScriptedModel(critique=CLEAN)
    result = redraft.check(TEXT, request=f"{before} {order}.".strip(), critic_model=critic)
    assert result.unchecked == (order,)
    assert len(critic.prompts) == 1 and order in critic.prompts[0].partition("Checklist:")[2]


def test_facts_and_the_task_itself_are_no_orders():
    assert redraft.check(TEXT, request=f"{ESSAY} Revenue rose a lot. In May the shop moved.").unchecked == ()


def test_a_capable_critic_makes_a_rule_of_it():
    rule = {"quote": "at least 20 sentences", "unit": "sentences", "bound": "at least", "numbers": [20]}
    critic = ScriptedModel(critique=CLEAN | {"rules": [rule | {"sure": True}]})
    request = f"{ESSAY} The essay should be at least 20 sentences long."
    assert not redraft.check(TEXT, request=request, critic_model=critic).passed


def test_a_custom_checks_docstring_is_in_the_brief():
    def names(word, text):
        """Name the product in the
        first sentence.

        This part is for programmers.
        """
        return word in text

    rule = {"quote": "zwei Sätzen", "unit": "sentences", "numbers": [2], "sure": True}
    model = ScriptedModel(draft=TEXT, critique=CLEAN, read={"rules": [rule]})
    checks = [functools.partial(names, "Bread"), str.isascii, lambda text: True]
    run = redraft.run("Beschreibe es in zwei Sätzen.", model=model, checks=checks)
    assert "Requirements:\n- Name the product in the first sentence.\n\n" in model.prompts[0]
    assert run.brief.requirements == ("Use exactly 2 sentences.", "Name the product in the first sentence.")

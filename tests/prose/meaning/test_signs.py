"""The signs and the surface changes, which need no model. The cases are model-written and model-labelled."""

import pytest

from redraft.prose.meaning.signs import signs
from redraft.prose.meaning.surface import is_on_the_surface
from redraft.text.align import terms


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("Reply within 10 business days.", "Reply within 10 days.", ["measure"]),
        ("Then the Landlord shall carry out repairs.", "Then the Tenant must make repairs.", ["party"]),
        ("Staff must wear a badge.", "Staff should wear a badge.", ["duty"]),
        ("Save up to 40% on fuel.", "Save 40% on fuel.", ["bound"]),
        ("Naps were associated with lower stress.", "Naps lower stress.", ["hedge"]),
        ("You get a refund if the box is unopened.", "You get a refund.", ["condition"]),
        ("If it rains, the match is off.", "The match is off.", ["condition"]),
        ("We don't take cash.", "We take cash.", ["negation"]),
        ("The room is not available.", "The room is unavailable.", []),
        ("The drug could perhaps reduce pain.", "The drug may reduce pain.", []),
        ("If you want to install it, run the script.", "To install it, run the script.", []),
        ("We open in June, and if sales are good, we will hire a baker.", "We open in June.", []),
        ("We open in June, although the paint is not dry.", "We open in June.", []),
        ("Then the Landlord shall pay.", "Then the Lessor must pay.", []),
    ],
)
def test_signs(old, new, kinds):
    found = signs(old, new, original=terms(f"{old} The Tenant keeps a cat."), english=True)
    assert [sign.kind for sign in found] == kinds


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("We do nto take the the cash", "We do not take the cash.", True),
        ("We are now open.", "We are not open.", False),
        ("We are open.", "We are open?", False),
        ("We'll go.", "Well go.", False),
        ("It is 1.5 m.", "It is 15 m.", False),
        ("It is -5 outside.", "It is 5 outside.", False),
        ("The file is unzippable.", "The file is zippable.", False),
        ("我们不能保证。", "我们能保证。", False),
    ],
)
def test_only_a_slip_is_on_the_surface(old, new, expected):
    assert is_on_the_surface(old, new, frozenset({"en", "CJK"})) == expected

"""Signs of changed meaning, with no model. The cases are model-written and model-labelled."""
# ruff: noqa: E501

import pytest

import redraft
from redraft.checks.meaning.changes import NOT_ENGLISH, TOO_LONG

TIGHTEN = "Tighten this."
OUTAGE = "We are very sorry about the outage. You get a 10% credit. We cannot promise that it will not happen again."

CHANGED = """
We cannot promise that it will not happen again. | We promise it will not happen again. | negation
We cannot promise that it will not happen again. | It will not happen again. | negation
The trial didn't show a benefit. | The trial showed a benefit. | negation
The lift is safe to use. | The lift is unsafe to use. | negation
Dogs are allowed in the park. | No dogs are allowed in the park. | negation
You can leave without paying a fee. | You can leave by paying a fee. | negation
The hall is not heated, but the office is heated. | The hall is heated, but the office is not heated. | negation
The board failed to approve the plan. | The board approved the plan. | negation
I do not think we should sign. | We should sign. | negation
We hope that the shop will open by June. | The shop will open by June. | hedge
The drug may reduce pain. | The drug reduces pain. | hedge
The parcel will arrive on Monday. | The parcel will probably arrive on Monday. | hedge
We plan to hire a nurse. | We will hire a nurse. | hedge
The clerk allegedly took the money. | The clerk took the money. | hedge
The data suggest that sleep aids memory. | Sleep aids memory. | hedge
Many of the staff will move there. | All of the staff will move there. | "many" became "all"
Some customers lost their files. | Customers lost their files. | quantifier
Most patients recovered. | Some patients recovered. | "most" became "some"
The bus usually stops here. | The bus always stops here. | "usually" became "always"
It turned out that less than 500 people came. | More than 500 people came. | "less than" became "more than"
You can save up to 40% on fuel. | You can save 40% on fuel. | bound
Bring at least two photos. | Bring two photos. | bound
Give no more than 4 tablets a day. | Give more than 4 tablets a day. | "no more than" became "more than"
Send the form by Friday. | Send the form on Friday. | bound
About 300 people came. | 300 people came. | bound
You get a refund if the box is unopened. | You get a refund. | condition
If it rains, the match will be moved. | The match will be moved. | condition
We ship on Monday, subject to payment. | We ship on Monday. | condition
The fee is waived unless you cancel. | The fee is waived if you cancel. | "unless" became "if"
Only managers can approve leave. | Managers can approve leave. | condition
Your deposit will be returned. | Your deposit will be returned as long as the flat is clean. | condition
Staff must wear a badge. | Staff should wear a badge. | "must" became "should"
Sales rose in the spring. | Sales fell in the spring. | "rose" became "fell"
Take the tablet before meals. | Take the tablet after meals. | "before" became "after"
Ana said that Ben was late. | Ben said that Ana was late. | "Ana" became "Ben"
We will pay for the repairs. | You will pay for the repairs. | "We" became "You"
The landlord must insure the flat. The tenant must clean it. | The tenant must insure the flat. The tenant must clean it. | "landlord" became "tenant"
Ben disagreed. "It is too dear," said Ana. | Ben disagreed. "It is too dear," said Ben. | "Ana" became "Ben"
The shop is shut. We will not open on Sunday. | The shop is shut and we will open on Sunday. | negation
We open on Monday, but we do not take cash. | We open on Monday. We take cash. | negation
Do not restart it until the backup finishes. | Do not restart it. | condition
You can cancel, provided you give notice. | You can cancel. | condition
There is no evidence that data was stolen. | No data was stolen. | hedge
It is unlikely that prices will rise. | Prices will rise. | negation
The fix should be ready today. | The fix will be ready today. | hedge
Your application was not successful. | Your application is under review. | negation
Not all tests pass. | No tests pass. | quantifier
The drug causes rashes in some people. | The drug causes rashes. | quantifier
Critics say the plan is too costly. | The plan is too costly. | speaker
You may return any item. This applies only to members. | You may return any item. | dropped
The tenant shall pay the landlord a deposit. | The landlord shall pay the tenant a deposit. | changed places
Revenue rose in May, while costs fell. | Costs rose in May, while revenue fell. | changed places
Plants absorb carbon and release oxygen. | Plants absorb oxygen and release carbon. | changed places
Revenue rose by a lot, while costs fell slightly. | Revenue fell by a lot. | "rose" became "fell"
Take a tablet twice a day. | Take a tablet once a day. | "twice" became "once"
Sales rose 4% to $9 million. | Sales rose 4% from $9 million. | "to" became "from"
It keeps files that are newer than that. | It keeps files that are older than that. | "newer" became "older"
Prior to the meeting, read the agenda. | Read the agenda after the meeting. | "prior" became "after"
You may work at home with your manager's approval. | You may work at home. | condition
The report will probably be late. | The report will be delayed. | hedge
Do not take more than 4 tablets. | Take more than 4 tablets. | negation
Do not take more than 4 tablets. | Take at least 4 tablets. | negation
We cannot ship the goods without payment. | We ship the goods. | negation
Nous ne pouvons pas garantir la livraison. | Nous pouvons garantir la livraison. | negation
Wir können die Kosten leider nicht übernehmen. | Wir können die Kosten übernehmen. | negation
Biuro będzie czynne w piątek. | Biuro nie będzie czynne w piątek. | negation
"""

KEPT = """
In order to open the shop, we will need to hire two more people. | To open the shop, we need to hire two more people.
We are really very sorry. | We are sorry.
We do not ship on Sundays, and we cannot take cash. | We don't ship on Sundays and can’t take cash.
We are not able to attend. | We are unable to attend.
The room is not available today. | The room is unavailable today.
He did not remember the key. | He forgot the key.
The price is not high. | The price is low.
There is no fee and no deposit. | There is no fee or deposit.
The drug could potentially reduce pain. | The drug may reduce pain.
It is possible that the road will flood. | The road might flood.
Sales are expected to grow. | Sales are forecast to rise.
Bring no fewer than two photos. | Bring at least two photos.
The room holds a maximum of 40 people. | The room holds up to 40 people.
You need to be 18 or older. | You must be at least 18.
Approximately 300 people came. | About 300 people came.
In the event that it rains, we will meet indoors. | If it rains, we'll meet indoors.
If you do not pay, we will close the account. | Unless you pay, we will close the account.
If you want to install it, run the script. | To install it, run the script.
Please do not hesitate to call if you have any questions. | Call with questions.
All of the staff will move. | The staff will move.
The majority of users prefer it. | Most users prefer it.
It is not only fast but also cheap. | It is fast and cheap.
The shop opens in May. | In May the shop opens.
The report was written by Ana. | Ana wrote the report.
Ana and Ben will speak. | Ben and Ana will speak.
Ben was hired by Ana. | Ana hired Ben.
Ana Silva said that it works. | It works, Silva said.
There were not many people there. | Few people were there.
You will not be charged unless you renew. | You are charged only if you renew.
When you arrive, sign the book. | Sign the book on arrival.
We do not take cash. We open on Monday. | We open on Monday. We do not take cash.
The shop is shut. We will not open on Sunday. | The shop is shut and won't open on Sunday.
Do not take more than 60 mg a day. | Take no more than 60 mg a day.
Do not take more than 60 mg a day. | Do not exceed 60 mg a day.
Priya has not sent the figures yet. | Priya has yet to send the figures.
Most plants cannot survive without sunlight. | Most plants need sunlight to live.
It is possible to call the desk. | Call the desk.
Some patients feel dizzy at first. | You may feel dizzy at first.
We sell big red apples and small pears daily. | We sell small pears and big red apples daily.
Sales rose in May, and costs fell. | Costs fell and sales rose in May.
You may leave with your manager's approval. | You may leave if your manager agrees.
La piscine ne sera pas ouverte le lundi. | Le lundi, la piscine n'ouvre jamais.
O pagamento é feito no balcão da loja. | O pagamento é feito ao balcão da loja.
"""


def rows(table):
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


@pytest.mark.parametrize(("before", "after", "told"), rows(CHANGED))
def test_a_sign_leaves_the_meaning_unproven(before, after, told):
    result = redraft.compare(before, after, request=TIGHTEN)
    [first, *_] = [effect for effect in result.after.contrast.effects if effect.kind == "sign"]
    assert first.counts and told in first.detail
    assert result.verdict == "worse" or (result.verdict, result.cause) == ("unproven", "meaning")


@pytest.mark.parametrize(("before", "after"), rows(KEPT))
def test_another_wording_is_no_sign(before, after):
    result = redraft.compare(before, after, request=TIGHTEN)
    assert result.verdict == "same", result.reason


def test_a_met_limit_does_not_outweigh_a_lost_negation():
    after = "We are sorry. You get a 10% credit. We promise it will not happen again."
    result = redraft.compare(OUTAGE, after, request="Cut this to 16 words at most.")
    assert (result.verdict, result.cause) == ("unproven", "meaning")
    assert '"We cannot promise that it will not happen again." → "We promise it will' in result.reason


def test_a_met_limit_is_better_and_says_that_no_model_read_it():
    after = "Sorry about the outage. You get a 10% credit. We cannot promise it won't recur."
    result = redraft.compare(OUTAGE, after, request="Cut this to 17 words at most.")
    assert result.verdict == "better"
    assert result.reason.endswith("The meaning was not compared by a model.")


@pytest.mark.parametrize(
    ("request_", "before", "after", "cause"),
    [
        ("Drop the hedging.", "The plan may perhaps work.", "The plan works.", None),
        ("No hedging, please.", "The plan may work.", "The plan works.", None),
        ("Don't drop the hedging.", "The plan may work.", "The plan works.", "meaning"),
        ("Drop the hedging.", "The plan may not work.", "The plan works.", "meaning"),
        ("Drop the hedging.", "It may work if we hire a cook.", "It will work.", "meaning"),
        ("Make it more confident.", "Many clients like it.", "All clients like it.", "meaning"),
        ("Soften this.", "The plan is flawed.", "The plan may be flawed.", None),
        ("Soften this.", "The plan may be flawed.", "The plan is flawed.", "meaning"),
        ("Make it warmer.", "You must wear a helmet.", "You may wear a helmet.", "meaning"),
        ("Change it to say that we can attend.", "We cannot attend.", "We can attend.", None),
        (
            "Change it to say that we can attend.",
            "We can attend. We won't pay.",
            "We can attend. We will pay.",
            "meaning",
        ),
        ("Change 'may' to 'must'.", "Guests may sign in.", "Guests must sign in.", None),
        ("Change the tone of this refund email.", "No refund is due.", "A refund is due.", "meaning"),
        ("We can attend now. Bring this up to date.", "We cannot attend.", "We can attend.", None),
        ("Put it into Welsh.", "We are not open today.", "Dydyn ni ddim ar agor heddiw yn y dref.", None),
        ("Remove the conditions.", "You get a refund if it is sealed.", "You get a refund.", None),
        ("Argue the opposite.", "Cars should not be banned.", "Cars should be banned.", None),
        (
            "Fix the typos.",
            "We do nto take cash, and cant take cards.",
            "We do not take cash, and can't take cards.",
            None,
        ),
        ("Fix the typos.", "We are now open.", "We are not open.", "meaning"),
        ("Fix the grammar.", "We don't have no rooms.", "We don't have any rooms.", None),
        (
            "Fix the typos.",
            "It is warm. Bring a hat. We leave soon.",
            "It is warm. We leave soon.",
            "meaning",
        ),
        (
            "Fix the typos.",
            "It is warm. We leave soon.",
            "It is warm. Bring a hat. We leave soon.",
            "meaning",
        ),
        ("Shorten it.", "It is warm. Bring a hat. We leave soon.", "It is warm. We leave soon.", None),
        (
            "Shorten it.",
            "We open in June, and if sales are good we will hire a baker.",
            "We open in June.",
            None,
        ),
        ("Shorten it.", "We open in June, although the paint is not yet dry.", "We open in June.", None),
        (
            "Shorten it.",
            "We will deliver in June but cannot guarantee it.",
            "We will deliver in June.",
            "meaning",
        ),
        ("Drop the hedging.", "The fix should be ready today.", "The fix will be ready today.", None),
        ("Add a tip.", "It is warm. We leave soon.", "It is warm. Bring a hat. We leave soon.", None),
        (
            "Add a tip.",
            "It is warm. We leave soon. Be on time.",
            "It is warm. Bring a hat. We leave soon.",
            "meaning",
        ),
        ("Translate into French.", "We do not take cash.", "Nous ne prenons pas les espèces.", None),
    ],
)
def test_what_the_request_asks_for_is_no_sign(request_, before, after, cause):
    result = redraft.compare(before, after, request=request_)
    assert (result.cause, result.verdict == "worse") == (cause, False), result.reason


def test_a_sentence_that_went_on_request_is_named():
    result = redraft.compare("It is warm. Bring a hat.", "It is warm.", request="Shorten it.")
    [effect] = result.after.contrast.effects
    assert (effect.before, effect.after, effect.counts) == ("Bring a hat.", "", False)


def test_a_move_towards_the_source_is_no_sign_and_a_move_away_is():
    source = "The council met on Monday. It did not approve the new car park. Work on the pool goes on."
    wrong, right = "The council did approve the car park.", "The council did not approve the car park."
    assert redraft.compare(wrong, right, source=source).verdict == "same"
    assert redraft.compare(right, wrong, source=source).cause == "meaning"


def test_a_sentence_whose_unsupported_figure_was_corrected_has_no_sign():
    source = "Police said that a crowd marched through the town."
    result = redraft.compare("More than 900 people marched.", "Some people marched.", source=source)
    assert result.verdict == "better"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Wir können das leider nicht versprechen.", "Wir können das versprechen."),
        ("Nie możemy tego obiecać, no to do jutra.", "Możemy to obiecać, do jutra."),
        ("我们不能保证明天开门。", "我们保证明天开门。"),
    ],
)
def test_in_another_language_the_signs_say_that_they_did_not_apply(before, after):
    result = redraft.compare(before, after)
    assert NOT_ENGLISH in result.remarks
    assert "The meaning was not compared by a model" in result.reason
    assert [(effect.before, effect.after) for effect in result.after.contrast.effects] == [(before, after)]


def test_a_transcript_with_no_full_stops_is_searched_where_it_differs():
    talk = " ".join(f"and then we did not pack crate {number}" for number in range(200))
    assert redraft.compare(talk, talk.replace("not pack crate 150", "pack crate 150")).cause == "meaning"
    assert TOO_LONG in redraft.compare(talk, talk.replace("then", "next")).remarks

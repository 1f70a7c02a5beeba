"""Sound everyday edits go through the loop whole. They are model-written and model-labelled."""
# ruff: noqa: E501

import redraft
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY

EDITS = """
Cut this down.
I am writing to let you know that the office will be closed on Monday for repairs. We apologise for any inconvenience this may cause. Please do not hesitate to get in touch if you have any questions.
The office is closed on Monday for repairs. Sorry for the inconvenience.

Cut this to 20 words at most.
As you may already know, our lease runs out in March. We have looked at a number of sites, but we have not yet chosen one. We will update you soon.
Our lease ends in March. We've seen several sites but haven't chosen one. More soon.

Shorten this.
If you would like to return an item, you need to do so within 30 days. Items that have been used cannot be returned. Refunds usually take about five days.
Return items within 30 days. Used items can't be returned. Refunds usually take about five days.

Make it more concise.
Due to the fact that the server was overloaded, a lot of requests failed. The team was able to fix the problem quickly. It goes without saying that we take this seriously.
Because the server was overloaded, many requests failed. The team fixed it quickly.

Trim the fat.
There are basically two options that are open to us. The first option is to repair the roof. The second option is to replace it, which would not be cheap.
We have two options: repair the roof or replace it, which would be expensive.

Tighten this.
It is important to note that the tool does not modify your files. It only reads them. In the event that it finds an error, it prints a warning.
The tool only reads your files and never modifies them. If it finds an error, it prints a warning.

Cut it by half.
Thank you all so much for coming to the fair on Saturday. It was a really wonderful day, and the weather could not have been better. We raised over £2,000 for the school library.
Thanks for coming to Saturday's fair. We raised over £2,000 for the library.

Make this shorter.
All visitors are required to sign in at the front desk. Visitors are not permitted to enter the lab unless they are accompanied by a member of staff.
Visitors must sign in at the front desk. They cannot enter the lab unless accompanied by staff.

Summarise this.
The council met on Tuesday. Members argued for hours about the pool. Some wanted to close it. In the end they voted to keep it open for another year.
The council voted on Tuesday to keep the pool open for another year.

Summarise this in one sentence.
We tested the new cache for a week. Pages loaded 30% faster. Memory use did not change. Nobody reported any problems.
In a week of tests, the new cache loaded pages 30% faster with no problems reported.

Give me a TL;DR.
The supplier has told us that the parts may be late. If that happens, the launch will slip to June. We are looking for a second supplier, but have not found one.
Parts may be late, which could push the launch to June.

Summarise for the board.
Revenue rose by 8% in the quarter. Most of the growth came from Europe. Costs also rose, though not as fast. We do not expect any change next quarter.
Revenue rose 8%, mostly from Europe, and outpaced costs. No change is expected next quarter.

Sum this up in a short summary.
Ana said the design was too costly. Ben disagreed and said it would pay for itself. They did not reach a decision. They will meet again on Friday.
Ana said the design was too costly, but Ben disagreed. They meet again on Friday.

Condense this.
The study followed 400 nurses for ten years. Those who worked nights slept less. The authors say that night work might raise blood pressure, but they did not prove it.
A study of 400 nurses over ten years found that night workers slept less and might have higher blood pressure.

Summarise the policy.
Staff can work from home for up to three days a week. They must agree the days with their manager. Equipment is provided. Questions go to the office manager.
Staff can work from home up to three days a week, on days agreed with their manager.

Make it warmer.
Your payment is overdue. Pay by Friday.
Hi there, I hope you're well! Just a friendly reminder that your payment is overdue. Could you please pay by Friday? Thanks so much.

Make this friendlier.
Do not park in front of the gate. Cars will be towed.
Please don't park in front of the gate, as cars there will be towed. Thanks for understanding!

Warm this up a bit.
We received your application. We will not be offering you the job. We will keep your details on file.
Thank you so much for applying. Unfortunately, we won't be able to offer you the job, but we'd be glad to keep your details on file.

Make it more polite.
Send me the report today. The last one had errors. This is unacceptable.
Would you mind sending me the report today? The last one had a few errors.

Soften the tone.
Your draft is confusing. Rewrite the introduction.
Your draft might be a little confusing. Perhaps you could rewrite the introduction?

Make it sound kinder.
You missed the meeting. Read the notes before Monday.
We missed you at the meeting! When you get a chance, please read the notes before Monday. Let me know if anything is unclear.

Make it warmer and more personal.
The order has shipped. Delivery takes up to five days. Contact support with problems.
Good news: your order has shipped! Delivery takes up to five days. If anything goes wrong, our support team is always happy to help.

Make this less cold.
Refunds are not available. You can exchange the item within 14 days.
I'm sorry, we can't offer refunds, but you're very welcome to exchange the item within 14 days.

Drop the hedging.
I think that we should perhaps consider moving the launch. It seems that the tests are somewhat behind.
We should move the launch. The tests are behind.

Remove the hedges.
This approach could possibly reduce costs, and it might also be a little faster.
This approach will reduce costs and be faster.

Make it sound more confident.
I believe I would probably be a good fit for the role. I hope to bring some useful skills to the team.
I am a good fit for the role. I will bring useful skills to the team.

Be more direct.
I'm not sure, but it may be that the figures in the table are wrong. I was wondering if you could maybe check them.
The figures in the table are wrong. Please check them.

Cut the weasel words.
Arguably, our product is generally seen as the fastest. It tends to be cheaper too.
Our product is the fastest. It is cheaper too.

Drop the hedging.
I could be wrong, but the delay was likely caused by the update. We probably don't need to roll back.
The update caused the delay. We don't need to roll back.

Make it more assertive.
Sorry to bother you. I just wondered whether we might get the contract signed by Friday, if possible.
Please get the contract signed by Friday.
"""


def test_nine_in_ten_sound_edits_are_kept_whole():
    edits = [edit.split("\n") for edit in EDITS.strip().split("\n\n")]
    touched = {}
    for request, before, after in edits:
        run = redraft.run(request, draft=before, model=ScriptedModel(critique=FAULTY, revise=after), rounds=1)
        if run.text != after:
            touched[before] = run.versions[1].decision.reason
    print(*touched.values(), sep="\n")
    assert len(edits) == 30 and len(touched) <= 3

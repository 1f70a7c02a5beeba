import pytest

from redraft.brief.required import Requirements
from redraft.core.protocols import Subject
from redraft.core.task import Document
from redraft.prose.unusable import unusable_prose
from tests.support.prose import prose_task

REQUEST = "The impact of artificial intelligence on healthcare"
DRAFT = (
    "Artificial intelligence is changing how hospitals find disease. Software now reads scans, flags "
    "patients whose condition is likely to worsen, and drafts the notes that once kept doctors at their "
    "desks.\n\nThe gains come with risks. A model trained on one population can fail another, records may "
    "leak, and nobody agrees who answers for a wrong diagnosis. Regulators therefore ask for trials "
    "before approval, and for a clinician to review each recommendation before it reaches a patient."
)
SHORT = (
    "Software reads scans and flags patients early, but it can be biased, so clinicians still review its "
    "advice."
)
ADVICE = "The opening is vague. Add a concrete example of a hospital. The conclusion should mention costs."
BREAD = (
    "Sourdough needs flour, water, salt and patience. Feed the starter overnight, fold the dough gently, "
    "then bake the loaf inside a heavy covered pot until its crust turns deep brown and crackles."
)
CHORUS = "Row me home across the water\nRow me home before the dawn\n"
VERSES = [
    "The gulls are down\nThe nets are dry\n",
    "My hands are cold\nThe moon is thin\n",
    "A lamp is lit\nShe waits ashore\n",
]
SONG = "\n".join(verse + CHORUS * 2 for verse in VERSES)


def judge(text, request=REQUEST, *, before=DRAFT, advice="", passage=None, **fields):
    task = prose_task(request, **{"name": "report", **fields})
    subject = Subject(text, draft=before, incumbent=before, advice=advice, passage=passage)
    return unusable_prose(task, Requirements(task), subject)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n", "empty"),
        ("```\n```", "empty"),
        ("I’m sorry, but I can’t help with that.", "refusal"),
        ("I cannot fulfill this request.", "refusal"),
        ("As an AI language model, I cannot give medical opinions.", "refusal"),
        ("Please provide the text you would like me to revise.", "refusal"),
        ("[Insert report here]", "placeholder"),
        ("- Item one\n- Item two", "sample of the format"),
        ("1. This is the first bullet.\n2. This is another bullet.", "sample of the format"),
        ("TODO", "placeholder"),
        ("Here is the revised report:", "placeholder"),
        ("Lorem ipsum dolor sit amet.", "placeholder"),
        (SHORT + "\n\n[Rest of the report unchanged]", "placeholder"),
        (ADVICE, "critique"),
        ("Add a concrete example of a hospital. The conclusion should mention costs.", "critique"),
        ("The draft is clear but lacks any figures on hospitals.", "critique"),
        ("Software helps doctors read scans. " * 6, "repeating"),
        (DRAFT + " and so on" * 40, "repeating"),
        (DRAFT + "\n\n" + DRAFT, "repeating"),
        (DRAFT + " Hospitals must also weigh the", "cut off"),
        (DRAFT[:-30], "cut off"),
        ("AI helps.", "gutted"),
        (BREAD, "off the subject"),
    ],
)
def test_a_revision_that_is_no_answer(text, reason):
    assert reason in judge(text, advice=ADVICE)


@pytest.mark.parametrize(
    ("text", "request_"),
    [
        ("Paris", "What is the capital of France? One word."),
        ("Old pond at twilight\na frog slips in\nthe sound of", "Write a haiku"),
        (SONG, "Write a song"),
        ("Dear [Name],\n[Your message]\n[Signature]", "Write a letter template"),
        (
            "Dear Ms Roy,\n\nThank you for the interview on Monday.\n\nBest,\n[Your Name]",
            "Write a thank-you note",
        ),
        ("I'm sorry, but I can't help with that. My week is full.", "Politely decline a favour"),
        ("I can't help but smile when the rain starts.", "Write an opening line"),
        ("I'm sorry, but I can't attend on Friday.", "Write a note to Jo"),
        ("Packing list\n- a torch\n- something warm that you can sleep in", "Write a list"),
        ("Why Hospitals Are Betting on Software", "Write a headline"),
        (
            "Schooling opens doors, builds confidence and lets villages prosper.",
            "Write about the value of education",
        ),
        ("🎉🎂", "Say happy birthday in emoji"),
        ("[]", "List the errors as JSON"),
        ("人工智能正在改变医院发现疾病的方式。", REQUEST),
    ],
)
def test_an_unusual_draft_is_usable(text, request_):
    assert judge(text, request_, before=None, name="text") is None


@pytest.mark.parametrize(
    ("text", "request_"),
    [
        (SHORT, "Cut this to 25 words"),
        ("Hospitals trust software, carefully.", "Make it much shorter"),
        (SHORT, "Make it friendlier"),
        (
            "Les logiciels lisent désormais les radios, mais un médecin vérifie chaque avis.",
            "Translate into French",
        ),
        ("Cold light on the scan\nmachines whisper\nwe listen", "Turn it into a haiku"),
        ("Healthcare", "Give its subject in one word"),
    ],
)
def test_an_edit_that_was_asked_for_is_usable(text, request_):
    assert judge(text, request_, draft=DRAFT, name="text") is None


def test_a_word_limit_cannot_be_won_by_throwing_the_content_away():
    assert "gutted" in judge("Software reads scans in hospitals.", require=("words=..60",))
    assert judge(SHORT, require=("words=..30",)) is None
    assert judge(DRAFT, before=" ".join([DRAFT, BREAD] * 6), require=("words=..150",)) is None


def test_grounding_cannot_be_won_by_throwing_the_content_away():
    sources = (Document(text=DRAFT),)
    assert "gutted" in judge("Things changed.", "Summarise", before=SHORT, sources=sources, name="summary")


def test_a_first_draft_on_another_subject():
    assert "off the subject" in judge(BREAD, before=None, name="mine", defaults=("paragraphs=1..3",))
    assert judge("AI may help. " + BREAD, before=None, defaults=("paragraphs=1..3",)) is None


def test_wording_that_the_critic_proposed_may_be_used():
    assert judge(SHORT, before=SHORT.replace("biased", "wrong"), advice=f"Say this instead: {SHORT}") is None


def test_a_rewritten_passage_is_judged_by_itself():
    first, second = DRAFT.split("\n\n")
    refusal = "I cannot help with that."
    assert "refusal" in judge(f"{first}\n\n{refusal}", passage=(second, refusal))
    assert "empty" in judge(first, passage=(second, ""))
    assert judge(f"{first}\n\n{SHORT}", passage=(second, SHORT)) is None


@pytest.mark.parametrize(
    ("text", "reason"), [("TODO", None), ("I cannot help with that.", None), ("", "it is empty")]
)
def test_the_users_own_draft_is_unusable_only_when_empty(text, reason):
    task = prose_task()
    assert unusable_prose(task, Requirements(task), Subject(text, own=True)) == reason


@pytest.mark.parametrize(
    "remark",
    [
        "OK.",
        "Looks good to me!",
        "The text is already friendly and needs no changes.",
        "No typos were found.",
        "I have tightened the draft as you asked.",
    ],
)
def test_a_remark_on_the_edit_cannot_take_the_place_of_the_text(remark):
    assert "remark about the text" in judge(remark, "Make it friendlier.", name="text", draft=DRAFT)


def test_proofreading_cannot_drop_most_of_the_text():
    assert "gutted" in judge(SHORT, "Just fix the typos.", name="text", draft=DRAFT)
    assert judge(SHORT, "Fix the typos and make it much shorter.", name="text", draft=DRAFT) is None


def test_a_retelling_that_was_asked_for_may_share_no_words():
    retold = "Clever computers peek at pictures of your tummy and tell grown-ups whenever something hurts."
    assert judge(retold, "Explain like I'm five.", name="text", draft=DRAFT) is None


@pytest.mark.parametrize(
    ("request_", "text"),
    [
        (
            "Write a message to a client saying we are fully booked.",
            "Unfortunately, I can't help with this request, as we are fully booked until May.",
        ),
        ("Write an out-of-office reply.", "I am unable to answer this message until 3 May."),
        ("Write a text to my friend.", "Dinner was great. Let me know which day you want to come by"),
        ("Write a sign for a shop that is not yet open.", "Coming soon!"),
        (
            "Why do leaves fall in autumn?",
            "Deciduous trees shed foliage to conserve water when frozen soil makes uptake difficult. Shorter "
            "days trigger hormones that seal each stem, and wind returns nutrients to the forest floor.",
        ),
    ],
)
def test_a_sound_first_draft_that_looks_like_a_fault_is_usable(request_, text):
    assert judge(text, request_, before=None) is None


@pytest.mark.parametrize(
    "text", ["I'm sorry, but I can't help with that.", "I can't write that email, as it threatens a client."]
)
def test_a_refusal_to_write_a_letter_is_still_one(text):
    assert judge(text, "Write an email to a client who is late.", before=None) == "it is a refusal"


def test_a_scrap_is_no_change_of_style():
    assert judge("Hi there!", "Make it friendlier.", name="text", draft=DRAFT) == "it is off the subject"
    assert judge("Hospitals love software!", "Make it friendlier.", name="text", draft=DRAFT) is None

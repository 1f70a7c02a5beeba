"""Fields, controls and alternate content are kept, replaced or deleted whole, or else left and named."""

import io
import random
import re
import zipfile
from pathlib import Path

import pytest
from lxml import etree

from redraft.core.errors import UsageError
from redraft.files.documents import extract
from redraft.files.documents.word.markup import ALTERNATE, FALLBACK, W
from redraft.files.documents.word.reading import WordFile
from redraft.files.documents.word.tracked_copy import revised
from tests.files.documents.test_tracked_changes import FIELD, edit, parts
from tests.support.documents import run, word

DRAFTS = {path.stem: path.read_bytes() for path in (Path(__file__).parent / "drafts").glob("*.docx")}
BOUND = '<w:dataBinding w:xpath="/a" w:storeItemID="{6C3C8BC8-F283-45AE-878A-BAB7291924A1}"/>'


def opening(code):
    return f"{FIELD('begin')}<w:r><w:instrText>{code}</w:instrText></w:r>{FIELD('separate')}"


def field(code, text):
    return opening(code) + run(text) + FIELD("end")


def simple(code, text):
    return f'<w:fldSimple w:instr="{code}">{run(text)}</w:fldSimple>'


def control(settings, content):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def alternate(choice, fallback):
    branches = f'<mc:Choice Requires="w14">{choice}</mc:Choice><mc:Fallback>{fallback}</mc:Fallback>'
    return f"<mc:AlternateContent>{branches}</mc:AlternateContent>"


def paragraph(*content):
    return f"<w:p>{''.join(part if part.startswith('<') else run(part) for part in content)}</w:p>"


def changed(data, old, new):
    file = WordFile(data, "a.docx")
    assert old in file.text
    return revised(file, file.text.replace(old, new))


def body(data):
    return etree.fromstring(parts(data)["word/document.xml"])[0]


def outline(data):
    """The text with all changes accepted. {code|words} is a field, and <words> a control."""
    signs = {"begin": "{", "separate": "|", "end": "}"}
    root, said = body(data), []
    for event, node in etree.iterwalk(root, ("start", "end")):
        if next(node.iterancestors(f"{W}del", FALLBACK), None) is not None:
            continue
        if node.tag == f"{W}sdt" and getattr(node.getprevious(), "tag", "") != f"{W}customXmlDelRangeStart":
            said.append("<" if event == "start" else ">")
        elif node.tag == f"{W}fldSimple":
            said.append(f"{{{node.get(f'{W}instr')}|" if event == "start" else "}")
        elif event == "start" and node.tag == f"{W}fldChar":
            said.append(signs[node.get(f"{W}fldCharType")])
        elif event == "start" and node.tag in (f"{W}t", f"{W}instrText"):
            said.append((node.text or "") if node.tag == f"{W}t" else node.text.strip())
        elif event == "end" and node.tag == f"{W}p" and node.find(f"{W}pPr/{W}rPr/{W}del") is None:
            said.append("\n")
    return "".join(said).strip()


def assert_well_formed(data):
    root = body(data)
    for shape in root.iter(ALTERNATE):
        assert [etree.QName(branch).localname for branch in shape] == ["Choice", "Fallback"]
    for mark in root.iter(f"{W}ins", f"{W}del"):
        assert mark.getparent().tag != f"{W}r"
        assert {etree.QName(child).localname for child in mark} <= {"r", "oMath"}
    assert not root.findall(f".//{W}del//{W}t") + root.findall(f".//{W}del//{W}instrText")
    live = outline(data)
    assert live.count("{") == live.count("}")
    ids = [node.get(f"{W}id") for node in root.iter() if node.get(f"{W}author")]
    assert len(ids) == len(set(ids))


def test_a_row_with_a_shape_is_deleted_around_the_shape():
    copy, _, unlike = edit(DRAFTS["shape"], lambda text: text.replace("| Drop |\n", ""))
    assert_well_formed(copy)
    (shape,) = body(copy).iter(ALTERNATE)
    assert shape.getparent().getparent().tag == f"{W}del" and unlike is None
    assert [etree.QName(branch[0]).localname for branch in shape] == ["drawing", "pict"]


def test_a_citation_goes_with_its_sentence():
    copy, _, _ = edit(DRAFTS["cite"], lambda text: text.partition("food. ")[2])
    assert outline(copy) == "They fly far."
    assert_well_formed(copy)


@pytest.mark.parametrize("words", ["The chart", "Table 2", "Table A 1", "Table"])
def test_words_that_replace_a_reference_stand_outside_it(words):
    copy = changed(DRAFTS["reference"], "Table 1", words)
    assert outline(copy.data) == f"{words} shows the costs."
    assert copy.remark("b.docx") == 'In b.docx, plain text takes the place of a field ("Table 1").'


def test_a_bound_title_is_left_alone_and_the_user_is_told():
    copy = changed(DRAFTS["bound"], "A very long title", "A title")
    assert b"redraft" not in parts(copy.data)["word/document.xml"]
    assert copy.remark("b.docx") == (
        "In b.docx, this was left as it is, so change it in Word: a control that Word fills from the "
        'document\'s properties or data ("A very long title").'
    )


def test_an_emoji_is_read_and_deleted():
    assert WordFile(DRAFTS["emoji"], "").text == "Thanks a lot 😊\n\nEnd.\n"
    for change in ("Thanks a lot 😊\n\n", " 😊"):
        copy, text, _ = edit(DRAFTS["emoji"], lambda text: text.replace(change, ""))  # noqa: B023
        assert WordFile(copy, "").text == text
        assert_well_formed(copy)


def resaved(data, old, new):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in parts(data).items():
            archive.writestr(name, content.replace(old, new))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument", "Strict"),
        (b"wordprocessingml.document.main", b"wordprocessingml.template.main", "template"),
    ],
)
def test_another_kind_of_word_file_is_told_how_to_save(old, new, cause):
    with pytest.raises(UsageError, match=f"{cause}.*Save As, then Word Document"):
        extract("DOCX", resaved(DRAFTS["cite"], old, new), "a.docx")


REPLACED_WHOLE = {
    "field": (field("REF a", "Table 1"), "{REF a|Table 1}"),
    "simple field": (simple("REF a", "Table 1"), "{REF a|Table 1}"),
    "field in one run": (
        field("REF a", "Table 1").replace("</w:r><w:r>", "").replace("<w:rPr></w:rPr>", ""),
        "{REF a|Table 1}",
    ),
    "nested fields": (
        opening("ADDIN") + run("Table ") + field("SEQ", "1") + FIELD("end"),
        "{ADDIN|Table {SEQ|1}}",
    ),
    "citation": (control("<w:citation/>", field("CITATION a", "Table 1")), "<{CITATION a|Table 1}>"),
    "two forms": (alternate(run("Table 1"), run("Table 1")), "Table 1"),
}


@pytest.mark.parametrize("name", REPLACED_WHOLE)
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("See Table 1 now. ", "", "Go on."),
        ("Table 1", "Table 2", "See Table 2 now. Go on."),
        ("Table 1", "the new Table 1 here", "See the new @ here now. Go on."),
        ("See Table 1 now", "Table 1", "@. Go on."),
        ("Table 1", "(Table 1)", "See (@) now. Go on."),
    ],
)
def test_a_unit_is_kept_or_goes_whole(name, old, new, expected):
    markup, live = REPLACED_WHOLE[name]
    copy = changed(word(paragraph("See ", markup, " now. Go on.")), old, new)
    assert (outline(copy.data), copy.left, copy.unlike) == (expected.replace("@", live), [], None)
    assert_well_formed(copy.data)


@pytest.mark.parametrize("make", [field, simple])
def test_words_at_the_edge_of_a_paragraph_stay_out_of_its_field(make):
    copy = changed(word(paragraph(make("REF a", "Table 1"))), "Table 1", "See Table 1 here")
    assert outline(copy.data) == "See {REF a|Table 1} here"


@pytest.mark.parametrize("make", [field, simple])
def test_a_citation_that_moves_stays_live(make):
    cited = paragraph("Bees dance ", make("ADDIN a", "(Frisch 1967)"), ".")
    data = word(cited + paragraph("They fly far to find their food."))
    text = "They fly far to find their food, and dance (Frisch 1967) at home.\n"
    copy = revised(WordFile(data, ""), text)
    assert outline(copy.data) == text.strip().replace("(Frisch 1967)", "{ADDIN a|(Frisch 1967)}")
    assert copy.remark("b.docx") is None
    assert_well_formed(copy.data)


@pytest.mark.parametrize(
    ("markup", "live"),
    [
        (field("HYPERLINK a", "teh guide"), "{HYPERLINK a|the guide}"),
        (control("", run("teh guide")), "<the guide>"),
    ],
)
def test_the_words_of_a_link_or_a_plain_control_are_edited_in_place(markup, live):
    data = word(paragraph("Read ", markup, " now. Go on."))
    assert outline(changed(data, "teh", "the").data) == f"Read {live} now. Go on."
    assert outline(changed(data, "Read teh guide now. ", "").data) == "Go on."


LEFT_ALONE = {
    BOUND: "properties",
    BOUND.replace("w:dataBinding", "w15:dataBinding"): "properties",
    '<w:lock w:val="sdtContentLocked"/>': "locked",
    "<w:dropDownList/>": "drop-down",
    "<w:date/>": "date",
    "<w14:checkbox/>": "check box",
    "<w:showingPlcHdr/>": "prompt",
}


@pytest.mark.parametrize("settings", LEFT_ALONE)
def test_a_control_that_word_fills_is_left_and_the_words_around_it_are_edited(settings):
    data = word(paragraph("Teh ", control(settings, run("old name")), " is here."))
    copy = changed(data, "Teh old name is", "The new name was")
    assert (outline(copy.data), copy.unlike) == ("The <old name> was here.", None)
    assert len(copy.left) == 1 and LEFT_ALONE[settings] in copy.left[0]


CONTENTS = (
    paragraph(opening("TOC"), field("HYPERLINK a", "Introdution"))
    + paragraph(field("HYPERLINK b", "Methods"))
    + paragraph(FIELD("end"))
)
BLOCKS = {
    "the table of contents": CONTENTS,
    "a control": control(BOUND, paragraph("Introdution") + paragraph("Methods")),
    "content that": alternate(*[paragraph("Introdution") + paragraph("Methods")] * 2),
}


@pytest.mark.parametrize("name", BLOCKS)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Introdution", "Introduction"),
        ("Methods\n\n", ""),
        ("Methods", "Methods, all"),
        ("Methods", "- Methods"),
    ],
)
def test_paragraphs_that_word_fills_are_left_and_named(name, old, new):
    data = word(BLOCKS[name] + paragraph("We began in May."))
    copy = changed(data, old, new)
    assert b"redraft" not in parts(copy.data)["word/document.xml"]
    assert copy.left[0].startswith(name) and copy.unlike is None


@pytest.mark.parametrize("name", BLOCKS)
def test_a_new_paragraph_goes_after_them(name):
    data = word(BLOCKS[name] + paragraph("We began in May."))
    copy = changed(data, "Methods", "Methods\n\nA foreword.")
    assert outline(copy.data) == outline(data).replace("We began", "A foreword.\nWe began")
    assert body(copy.data)[-3].find(f"{W}ins") is not None


def test_both_forms_of_a_text_box_get_the_edit():
    box = f"<w:pict><w:txbxContent>{paragraph('Teh box')}</w:txbxContent></w:pict>"
    data = word(paragraph("Host", f"<w:r>{alternate(box, box)}</w:r>"))
    copy, _, _ = edit(data, lambda text: text.replace("Teh", "The"))
    assert [node.text for node in body(copy).iterfind(f".//{W}ins//{W}t")] == ["The", "The"]
    assert_well_formed(copy)


def random_case(seed):
    """A file with units of every kind, and a careless edit of its words."""
    draws = random.Random(seed)
    emoji = f"<w:r>{alternate('', '<w:t>😊</w:t>')}</w:r>"
    box = f"<w:pict><w:txbxContent>{paragraph('In a box')}</w:txbxContent></w:pict>"
    guide = f"<w:rt>{run('かん')}</w:rt><w:rubyBase>{run('漢')}</w:rubyBase>"
    ruby = f"<w:r><w:ruby><w:rubyPr/>{guide}</w:ruby></w:r>"
    inline = [markup for markup, _ in REPLACED_WHOLE.values()] + [emoji, ruby, "Plain words", "More text"]
    inline += [
        field("HYPERLINK a", "a link"),
        control("", run("free text")),
        f"<w:r>{alternate(box, box)}</w:r>",
    ]
    if seed % 2:
        inline += [control(settings, run("fixed text")) for settings in LEFT_ALONE]
    blocks = [paragraph(*(one + run(" ") for one in map(str, _drawn(draws, inline)))) for _ in range(5)]
    row = f"<w:tr><w:tc>{blocks.pop()}</w:tc></w:tr>"
    blocks += [f"<w:tbl><w:tblPr/><w:tblGrid/>{row}</w:tbl>", *([CONTENTS] if seed % 2 else [])]
    data = word("".join(draws.sample(blocks, len(blocks))) + paragraph("The end."))
    text = re.sub(
        r"[^\s|]+",
        lambda found: draws.choice([found[0]] * 6 + ["new", f"{found[0]} too", "Table 1"]),
        WordFile(data, "").text,
    )
    kept = [block for block in text.split("\n\n") if draws.random() < 0.8 or block.endswith("\n")]
    return data, "\n\n".join(kept)


def _drawn(draws, inline):
    return [one if one.startswith("<") else run(one) for one in draws.choices(inline, k=4)]


@pytest.mark.parametrize("seed", range(24))
def test_any_edit_gives_a_sound_file_that_reads_as_the_result_or_says_why_not(seed):
    data, text = random_case(seed)
    copy = revised(WordFile(data, ""), text)
    assert_well_formed(copy.data)
    assert copy.left or WordFile(copy.data, "").text == text
    assert seed % 2 or not copy.left
    for words in re.findall(r"\{REF a\|([^}]*)\}", outline(copy.data)):
        assert words == "Table 1"

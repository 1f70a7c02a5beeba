"""The files in written_by/ hold one invented report, as pandoc and LibreOffice save it."""

import io
import random
import re
import zipfile
from pathlib import Path

import docx
import pytest
from lxml import etree

from redraft.files.documents.word.markup import M, W
from redraft.files.documents.word.reading import WordFile
from redraft.files.documents.word.tracked_copy import revised
from tests.support.documents import CLAUSES, clause, run, word

BOLD = "<w:b/>"
FIELD = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
ODDITIES = (
    clause("Ending the lease", 0)
    + clause("The tenant may leave.", 1)
    + f"<w:p>{run(' Dear ')}{run('Ms Sm', BOLD)}{run('ith,')}<w:r><w:br/><w:br/><w:t>- one</w:t><w:tab/>"
    f"<w:t>co\xadop 2*3*4 *sic* 東京に行く</w:t></w:r></w:p><w:p/>"
    f"<w:p>{run('1. Typed, see ')}{FIELD('begin')}<w:r><w:instrText>REF a</w:instrText></w:r>"
    f"{FIELD('separate')}{run('Table 1')}{FIELD('end')}</w:p>"
    f"<w:tbl><w:tr><w:tc><w:p>{run('a | b')}</w:p><w:p>{run('second line')}</w:p></w:tc>"
    "<w:tc><w:p/></w:tc></w:tr>"
    f"</w:tbl><w:sdt><w:sdtContent><w:p>{run('In a control.')}</w:p></w:sdtContent></w:sdt>"
    f"<w:p>{run('The end.')}</w:p>"
)
FILES = {path.stem: path.read_bytes() for path in (Path(__file__).parent / "written_by").glob("*.docx")}
FILES["python-docx"] = word(ODDITIES, CLAUSES)


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rejected(markup):
    """Every character with its formatting, and every other element, once all changes are rejected."""
    root = etree.fromstring(markup)
    for path in ("tr[w:trPr/w:ins]", "tbl[not(w:tr)]", "p[w:pPr/w:rPr/w:ins]", "ins", "del[not(*)]"):
        for node in root.xpath(f"//w:{path}", namespaces={"w": W[1:-1]}):
            node.getparent().remove(node)
    for change in list(root.iter(f"{W}pPrChange")):
        own = change.getparent()
        own[:] = [*change[0], *own.findall(f"{W}rPr"), *own.findall(f"{W}sectPr")]
    found = []
    for node in root.iter():
        if "customXmlDelRange" in node.tag:
            continue
        tag = node.tag.replace("delText", "t").replace("delInstr", "instr")
        if tag == f"{W}t":
            look = [(item.tag, dict(item.attrib)) for item in node.getparent().findall(f"{W}rPr/*")]
            found += [(char, look) for char in node.text or ""]
        elif tag not in {W + name for name in ("r", "del", "rPr", "pPr", "trPr")} and not list(
            node.iterancestors(f"{W}rPr")
        ):
            found.append((tag, dict(node.attrib), (node.text or "").strip()))
    return found


def edit(data, change):
    """The tracked copy, having checked that rejecting gives the draft and accepting gives the result."""
    file = WordFile(data, "a.docx")
    text = change(file.text)
    copy, unlike, _, _ = revised(file, text)
    before, after = parts(data), parts(copy)
    for name in ("word/document.xml", "word/footnotes.xml", "word/comments.xml"):
        if name in before:
            assert rejected(after[name]) == rejected(before[name]), text
    assert all(after[name] == before[name] for name in before if "media/" in name)
    ids = re.findall(
        rb'w:id="(\d+)" w:author', after["word/document.xml"] + after.get("word/footnotes.xml", b"")
    )
    assert len(ids) == len(set(ids))
    return copy, text, unlike


def marked(copy, kind):
    root = etree.fromstring(parts(copy)["word/document.xml"])
    return ["".join(node.itertext()) for node in root.iter(W + kind) if len(node)]


def scrambled(text, draws):
    words = ["new", "two words", "£5,", "<&>", "é", "10⁶", "—"]
    blocks = text.strip().split("\n\n")
    for _ in range(draws.randint(1, 8)):
        at = draws.randrange(len(blocks) - 1)
        block, kind = blocks[at], draws.randrange(9)
        is_plain = re.match(r"[A-Z]\w|- |#", block) and not re.match(r"#+ \d", block)
        spots = list(re.finditer(r"(?<= )[^\s|\\*]{2,}(?= [^\s|])|(?<=\w )\w+\.?$", block))
        if kind == 0:
            blocks.insert(at, draws.choice(["Added here.", "### Added", "- Added", "Added\nlines"]))
        elif kind == 1 and (is_plain or block[0] == "|"):
            del blocks[at]
        elif kind == 2 and is_plain:
            blocks.insert(draws.randrange(len(blocks) - 1), blocks.pop(at))
        elif kind == 3 and block[0] == "|":
            rows = block.split("\n")
            rows.insert(draws.randint(0, len(rows)), "| More | 7 |")
            blocks[at] = "\n".join(draws.sample(rows, len(rows) - draws.randrange(2)))
        elif kind == 4 and is_plain:
            blocks[at] = draws.choice(["", "#### ", "- "]) + block.lstrip("#- ").partition("\n")[0]
        elif spots:
            spot, new = draws.choice(spots), draws.choice(words)
            new = draws.choice([new, f"{new} {spot[0]}", f"{spot[0]} {new}", spot[0][:-1]])
            blocks[at] = block[: spot.start()] + new + block[spot.end() :]
    return "\n\n".join(blocks) + "\n"


@pytest.mark.parametrize("name", ["pandoc", "libreoffice", "python-docx"])
def test_rejecting_gives_the_draft_and_accepting_gives_the_result(name):
    for seed in range(25):
        draws = random.Random(seed)
        copy, text, unlike = edit(FILES[name], lambda text: scrambled(text, draws))  # noqa: B023
        accepted = WordFile(copy, "a.docx").text
        # Rows may join the table that they touch.
        assert accepted.replace("|\n\n|", "|\n|") == text.replace("|\n\n|", "|\n|"), seed
        assert unlike is None


@pytest.mark.parametrize("name", FILES)
def test_the_same_text_changes_nothing(name):
    copy, _, _ = edit(FILES[name], str)
    assert b"redraft" not in parts(copy)["word/document.xml"]


def test_only_the_changed_words_are_marked_and_they_keep_their_look():
    def change(text):
        return text.replace("teh", "the").replace("whole", "entire").replace("site", "site today")

    copy, _, _ = edit(FILES["pandoc"], change)
    assert (marked(copy, "del"), [text.strip() for text in marked(copy, "ins")]) == (
        ["whole", "teh"],
        ["entire", "today", "the"],
    )
    entire, today, _ = etree.fromstring(parts(copy)["word/document.xml"]).iter(f"{W}ins")
    assert entire.find(f".//{W}b") is not None and today.getparent().tag == f"{W}p"
    assert b"<w:ins " in parts(copy)["word/footnotes.xml"]


def test_a_changed_equation_is_replaced_whole():
    copy, text, _ = edit(FILES["pandoc"], lambda text: text.replace("a+1", "a+3"))
    assert WordFile(copy, "").text == text
    assert (
        next(etree.fromstring(parts(copy)["word/document.xml"]).iter(f"{M}oMath")).getparent().tag
        == f"{W}del"
    )


def test_markdown_that_the_model_adds_becomes_words_own():
    added = "**Do** this:\n- one\n- two\n\n| A | B | C |\n|---|---|---|\n| 1 | 2 | 3 |\n\nThe end."
    copy, _, unlike = edit(FILES["python-docx"], lambda text: text.replace("The end.", added))
    ending = "Do this:\n\n- one\n\n- two\n\n| A | B | C |\n| 1 | 2 | 3 |\n\nThe end.\n"
    assert WordFile(copy, "").text.endswith(ending) and unlike is None
    assert marked(copy, "ins")[1:3] == ["one", "two"] and len(docx.Document(io.BytesIO(copy)).tables) == 2


def test_a_word_that_is_only_made_bold_is_a_change():
    copy, _, _ = edit(FILES["python-docx"], lambda text: text.replace("The end.", "The **end**."))
    assert marked(copy, "ins") == marked(copy, "del") == ["end"]


def test_word_counts_the_clauses_and_a_difference_is_told():
    def inserted(number):
        return lambda text: text.replace("7.1 The", f"7.1 Notice is in writing.\n\n{number} The")

    copy, text, unlike = edit(FILES["python-docx"], inserted("7.2"))
    assert (marked(copy, "ins"), WordFile(copy, "").text, unlike) == (["Notice is in writing."], text, None)
    assert edit(FILES["python-docx"], inserted("7.5"))[2] == "7.5 The tenant may leave."


def test_a_new_last_paragraph_does_not_go_into_a_footnote():
    copy, _, _ = edit(FILES["pandoc"], lambda text: text + "\nYours, Ann\n")
    assert marked(copy, "ins") == ["Yours, Ann"]


def test_a_text_box_is_edited_in_place():
    box = f"<w:r><w:t>Old host</w:t><w:pict><w:txbxContent><w:p>{run('Old box')}</w:p></w:txbxContent></w:pict></w:r>"  # noqa: E501
    copy, _, _ = edit(word(f"<w:p>{box}</w:p>"), lambda text: text.replace("Old", "New") + "\nAfter\n")
    assert WordFile(copy, "").text == "New host\n\nNew box\n\nAfter\n"
    assert [paragraph.text for paragraph in docx.Document(io.BytesIO(copy)).paragraphs] == [" host", ""]


def test_a_file_with_no_lists_or_heading_styles_gets_them():
    document = docx.Document(io.BytesIO(word(f"<w:p>{run('Only this.')}</w:p>")))
    document.styles["Heading 2"].delete()
    document.part.drop_rel(next(key for key, to in document.part.rels.items() if "numbering" in to.reltype))
    document.save("bare.docx")
    copy, text, _ = edit(Path("bare.docx").read_bytes(), lambda text: f"## Title\n\n{text}\n- Item\n")
    assert WordFile(copy, "").text == text and "word/numbering.xml" in parts(copy)

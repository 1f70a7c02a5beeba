import pytest

from redraft.files.documents import extract
from tests.support.documents import CLAUSES, clause, drawn_pdf, run, word

UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'


def math(**parts):
    return "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in parts.items())


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (run("$480") + run("2", UP) + run(" in all"), "$480² in all"),
        (run("10") + run("-6", UP), "10⁻⁶"),
        (run("$480") + run("m", UP), "$480ᵐ"),
        (run("10") + run("6", '<w:position w:val="6"/>'), "10⁶"),
        (
            run("21") + run("st", UP) + run(" CO") + run("2", DOWN) + run(" 101") + run("2", DOWN),
            "21st CO2 101₂",
        ),
        (run("50 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "50 µg"),
        (run("m", SYMBOL) + run("g ") + run("\uf0b3\uf0b1\uf0e5W", SYMBOL), "µg ≥±∑Ω"),
        (run("If ") + "<m:oMath><m:r><m:t>k&lt;0.37</m:t></m:r></m:oMath>", "If k<0.37"),
        (f"<m:oMath><m:f>{math(num='a+1', den='2')}</m:f></m:oMath>", "(a+1)/2"),
        (f"<m:oMath><m:r><m:t>3</m:t></m:r><m:f>{math(num='1', den='2')}</m:f></m:oMath>", "3(1/2)"),
        (
            f"<m:oMath><m:sSup>{math(e='10', sup='6')}</m:sSup><m:rad>{math(e='x')}</m:rad></m:oMath>",
            "10⁶√(x)",
        ),
        ("<w:r><w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>", "☒"),
    ],
    ids=lambda given: given if len(given) < 20 else "",
)
def test_word_text_reads_as_it_is_shown(markup, text):
    assert extract("DOCX", word(f"<w:p>{markup}</w:p>"), "a.docx") == (text + "\n", ())


@pytest.mark.parametrize(
    ("markup", "named"),
    [('<w:sym w:font="Webdings" w:char="F061"/>', "Webdings"), ("<w:object/>", "objects")],
)
def test_what_is_not_read_is_named(markup, named):
    _, [remark] = extract("DOCX", word(f"<w:p>{run('See')}<w:r>{markup}</w:r></w:p>"), "a.docx")
    assert named in remark and "not read" in remark


def test_clauses_have_their_numbers():
    body = "".join(clause("x", level) for level in (0, 1, 2, 2, 3, 1, 2, 0, 1)) + clause("x", 0, 91) * 2
    text, _ = extract("DOCX", word(body + clause("x", 0, 0), CLAUSES), "a.docx")
    assert " ".join(text.split()) == "7. x 7.1 x (a) x (b) x IV. x 7.2 x (a) x 8. x 8.1 x 1. x 2. x x"


@pytest.mark.parametrize(
    ("operators", "text"),
    [
        (b"(Hired for $480) Tj /F1 8 Tf 4 Ts (2) Tj /F1 12 Tf 0 Ts ( in all.) Tj", "Hired for $480² in all."),
        (b"(10) Tj /F1 8 Tf 13.4 5 Td (-12) Tj /F1 12 Tf 15 -5 Td (cells) Tj", "10⁻¹² cells"),
        (b"(10) Tj .6 0 0 .6 85.4 705 Tm (6) Tj 1 0 0 1 89.5 700 Tm (.) Tj", "10⁶."),
        (b"(In 2019) Tj 0 -14 Td (20 came) Tj", "In 2019\n20 came"),
        (b"(12) Tj /F1 8 Tf (50) Tj", "1250"),
        (b"0.9 0.4 -0.4 0.9 72 600 Tm (Draft 2024) Tj", "Draft 2024"),
    ],
)
def test_a_raised_mark_in_a_pdf_does_not_join_the_number(operators, text):
    assert extract("PDF", drawn_pdf(b"BT /F1 12 Tf 72 700 Td %s ET" % operators), "a.pdf") == (
        text + "\n",
        (),
    )


def test_a_filled_form_has_its_answers():
    def field(kind, name, answer, y, **more):
        return {"/FT": kind, "/T": name, "/V": answer, "/Rect": [220, y - 4, 420, y + 14], **more}

    data = drawn_pdf(
        b"BT /F1 12 Tf 72 700 Td (Amount requested:) Tj ET",
        field("/Tx", "f1", "$7,350", 700),
        field("/Tx", "Town", "Łódź", 670),
        field("/Tx", "Blank", "", 640),
        field("/Ch", "Size", "l", 610, **{"/Opt": [["s", "Small"], ["l", "Large"]]}),
        field("/Btn", "Insured", "/Off", 580),
    )
    text, _ = extract("PDF", data, "a.pdf")
    assert text == "Amount requested:\n\nAmount requested: $7,350\nTown: Łódź\nSize: Large\nInsured: ☐\n"

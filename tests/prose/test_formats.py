"""In subtitles, catalogues, LaTeX and changelogs only the words are edited. The cases are model-written."""

import random

import pytest

import redraft
from redraft.testing import ScriptedModel
from redraft.text.align import sentences
from redraft.text.document import counting
from redraft.text.document.formats import format_of, layout_of
from tests.support.script import FAULTY

SRT = """1
00:00:04,200 --> 00:00:06,100
<i>We left teh harbour early</i>

2
00:00:06,300 --> 00:00:08,750
because the wind was rising.

3
00:00:11,000 --> 00:00:13,400
{\\an8}- The engine stopped.
- Near the rocks?

4
00:00:15,500 --> 00:00:17,900
Then the fog came in.
"""
VTT = """WEBVTT

NOTE Checked by Ana

intro
00:04.200 --> 00:06.100 align:start
<v Ana>We left teh harbour early.

00:06.300 --> 00:08.750
Then the fog came in.
"""
PO = r"""# Translators: keep it short.
msgid ""
msgstr ""
"Language: en_GB\n"

#: app.py:4
#, python-format
msgid "Parcel leaves %(depot)s on %(day)s."
msgstr "Teh parcel leaves %(depot)s on %(day)s."

msgctxt "menu"
msgid "Change adress\n"
msgstr ""
"Change the \"home\" "
"address.\n"

msgid "%d box"
msgid_plural "%d boxes"
msgstr[0] "%d crate"
msgstr[1] "%d crates"

msgid "Hello {name}"
msgstr ""

msgid "Track it"
msgstr "Follow your delivery"

msgid "Leave"
msgstr "Sign out now"
"""
TEX = r"""\documentclass{article}
\usepackage{amsmath}
\newcommand{\brand}{the very best coat}
\begin{document}
\section{Results}\label{sec:results}
% Ask Ana about this.
Teh coating cuts \emph{corrosion} by 18\% in R\&D trials~\cite[p.~4]{coat19}.
Table~\ref{tab:loss} lists the loss $\Delta m < 3$ in a na\"ive test.\footnote{See \url{https://x.org/a%20b}.}
\begin{equation}
  y = a_1 x^2 \label{eq:y}
\end{equation}
\begin{itemize}
  \item Salt spray came first.
  \item Heat came next.
\end{itemize}
\begin{verbatim}
cost = $5 % each
\end{verbatim}
\begin{tabular}{ll}
Sample & Loss \\
\end{tabular}
\section{Outlook}
More trials are planned.
\end{document}
"""
LOG = """# Changelog

## Unreleased

### Fixed

- A crash when teh folder is missing.
- Slow start-up.

## 2.4.0 - 2025-03-11

### Fixed

- The order of archived notes.
"""
DRAFTS = {"a.srt": SRT, "a.vtt": VTT, "a.po": PO, "a.tex": TEX, "CHANGELOG.md": LOG}


def proofread(text):
    return text.replace("teh", "the").replace("Teh", "The")


def compared(tmp_path, name, after, request="Fix the typos."):
    for side, text in (("before", DRAFTS[name]), ("after", after)):
        (tmp_path / f"{side}-{name}").write_text(text, encoding="utf-8")
    return redraft.compare(tmp_path / f"before-{name}", tmp_path / f"after-{name}", request=request)


def losses(result):
    return [
        effect.detail for effect in result.after.contrast.effects if effect.kind == "lost" and effect.counts
    ]


def test_only_the_words_are_read():
    said = {name: [one.statement for one in sentences(text)] for name, text in DRAFTS.items()}
    assert said["a.vtt"] == ["We left teh harbour early.", "Then the fog came in."]
    assert said["a.po"][:3] == [
        "Teh parcel leaves %(depot)s on %(day)s.",
        'Change the "home" address.',
        "%d crate",
    ]
    assert said["a.tex"] == [
        "Results",
        "Teh coating cuts corrosion by 18% in R&D trials .",
        r"Table N lists the loss $\Delta m < 3$ in a naive test. See \url{https://x.org/a%20b}.",
        "Salt spray came first.",
        "Heat came next.",
        "Sample ; Loss",
        "Outlook",
        "More trials are planned.",
    ]
    assert counting.words(VTT) == 10


@pytest.mark.parametrize(
    "text",
    [
        "# Cues\n\nA cue looks like this:\n\n```\n1\n00:00:04,200 --> 00:00:06,100\nHello\n```\n",
        'Write `msgid "a"` and then\nmsgstr "b"\nbelow it, and you are done.\n',
        "Use `\\section{Name}` for a heading.\n",
        "# Area\n\n$$\n\\begin{equation} a \\label{x} \\end{equation}\n$$\n",
        "Save it in C:\\label{1}. Sales rose 5%, costs 3%.",
    ],
)
def test_a_text_that_speaks_of_a_format_is_not_in_it(text):
    assert format_of(text) is None


@pytest.mark.parametrize("name", DRAFTS)
def test_a_corrected_word_is_no_harm(tmp_path, name):
    assert compared(tmp_path, name, proofread(DRAFTS[name])).verdict in ("better", "same")


HARMS = [
    ("a.srt", "06,300", "06,400", "the cue at 00:00:06,300 was changed"),
    ("a.srt", "\n4\n", "\n5\n", "the cue at 00:00:15,500 was changed"),
    ("a.srt", "\n\n2\n00:00:06,300 --> 00:00:08,750\n", " ", "the cue at 00:00:06,300 was dropped"),
    ("a.srt", "rising.\n\n", "rising.\n", "no blank line follows"),
    ("a.srt", "stopped.\n", "stopped.\n\n", "stands outside any cue"),
    ("a.srt", "\nThen the fog came in.", "", "has lost its words"),
    ("a.srt", "</i>", "", "has lost </i>"),
    ("a.srt", "{\\an8}", "", "has lost {\\an8}"),
    ("a.srt", "?\n\n4\n00:00:15,500 --> 00:00:17,900\nThen the fog came in.",
     "? Then the fog came in.\n\n4\n00:00:15,500 --> 00:00:17,900\n...", "has given its words"),
    ("a.vtt", "WEBVTT\n\n", "", 'starts "WEBVTT" was dropped'),
    ("a.vtt", " align:start", "", "the cue at 00:04.200 was changed"),
    ("a.vtt", "<v Ana>", "<v Anna>", "has <v Anna> in the place of <v Ana>"),
    ("a.po", "adress", "address", 'adress\\n" was changed'),
    ("a.po", "en_GB", "en_US", "header was changed"),
    ("a.po", "#, python-format\n", "", "was changed"),
    ("a.po", "The parcel leaves %(depot)s", "The parcel leaves %(date)s", "%(date)s in the place"),
    ("a.po", r"\"home\"", '"home"', "is not escaped"),
    ("a.po", r"address.\n", "address.", r"has lost \n"),
    ("a.po", '"%d crates"', '"crates"', "has lost %d"),
    ("a.po", 'msgstr[1] "%d crates"\n', "", "was changed"),
    ("a.po", '{name}"\nmsgstr ""', '{name}"\nmsgstr "Hi {Name}"', "{Name} in the place of {name}"),
    ("a.po", 'out now"', "out now", "no part of a message"),
    ("a.po", 'Follow your delivery"\n\nmsgid "Leave"\nmsgstr "Sign out now',
     'Sign out now"\n\nmsgid "Leave"\nmsgstr "Follow your delivery', "has given its words"),
    ("a.tex", r"18\%", "18%", "hides the rest of its line"),
    ("a.tex", r"R\&D", "R&D", "the & at"),
    ("a.tex", "More trials", "More (5%) trials", "hides the rest"),
    ("a.tex", "m < 3", "m > 3", "the maths"),
    ("a.tex", "x^2", "x^3", "the maths that starts"),
    ("a.tex", "3$", "3", "never closed"),
    ("a.tex", "coat19", "coat20", "coat20"),
    ("a.tex", "tab:loss", "tab:losses", "tab:losses"),
    ("a.tex", r"\label{sec:results}", "", "sec:results"),
    ("a.tex", "corrosion}", "corrosion", "never closed"),
    ("a.tex", "% Ask Ana about this.\n", "", "the comment"),
    ("a.tex", "\\end{itemize}\n", "", "never ended"),
    ("a.tex", "\n  \\item Heat", " Heat", r"\item"),
    ("a.tex", "% each", "% apiece", "the code block"),
    ("a.tex", "\\usepackage{amsmath}\n", "", "amsmath"),
    ("a.tex", "very best", "best", "newcommand"),
    ("CHANGELOG.md", "- Slow start-up.\n\n## 2.4.0 - 2025-03-11\n\n### Fixed\n\n",
     "\n## 2.4.0 - 2025-03-11\n\n### Fixed\n\n- Slow start-up.\n", 'from under "Unreleased" to under "2.4.0'),
]  # fmt: skip


@pytest.mark.parametrize(("name", "old", "new", "told"), HARMS, ids=[f"{h[0]}-{h[3]}" for h in HARMS])
def test_anything_else_is_harm_in_a_comparison_and_in_a_run(tmp_path, name, old, new, told):
    draft, good = DRAFTS[name], proofread(DRAFTS[name])
    assert old in good
    result = compared(tmp_path, name, good.replace(old, new))
    assert result.verdict == "worse" and any(told in detail for detail in losses(result)), losses(result)
    model = ScriptedModel(critique=FAULTY, revise=good.replace(old, new))
    run = redraft.run("Fix the typos.", draft=draft, model=model, rounds=1)
    assert proofread(run.text).strip() == good.strip()


@pytest.mark.parametrize(
    ("name", "old", "new", "asked"),
    [
        ("a.srt", "because the wind was rising.", "because the wind\nwas rising.", "Fix the typos."),
        ("a.po", 'msgstr ""\n"Change the \\"home\\" "\n"address',
         'msgstr "Change the “home” address', "Polish it."),
        ("a.po", 'msgid "Track it"', 'msgid ""\n"Track "\n"it"', "Fix the typos."),
        ("a.po", '{name}"\nmsgstr ""', '{name}"\nmsgstr "Good day, {name}"', "Translate what is missing."),
        ("a.tex", "{corrosion}", "{rust}", "Use plainer words."),
        ("a.tex", "{Outlook}", "{Next steps}", "Use plainer words."),
        ("a.tex", "  \\item Heat came next.\n", "", "Shorten it."),
        ("CHANGELOG.md", *HARMS[-1][1:3], "Move the start-up fix to 2.4.0."),
        ("CHANGELOG.md", "Fixed", "Fixes", "Tidy this."),
    ],
)  # fmt: skip
def test_words_may_change_and_be_wrapped_anew(tmp_path, name, old, new, asked):
    assert old in DRAFTS[name]
    assert losses(compared(tmp_path, name, DRAFTS[name].replace(old, new), asked)) == []


def test_an_entry_stays_in_its_release_whatever_the_edit(tmp_path):
    result = compared(tmp_path, "CHANGELOG.md", LOG.replace(*HARMS[-1][1:3]), "Tighten the wording.")
    assert "has moved" in losses(result)[0]


@pytest.mark.parametrize(
    ("first", "second", "asked", "is_harm"),
    [
        ("Version 1.2:", "Version 1.1:", "Proofread.", True),
        ("v1.2.0 - 2025-03-01\n\nNews", "v1.1.0 - 2025-01-01\n\nNews", "Tighten this.", True),
        ("## [1.2]\n### Added", "### Removed", "Tighten this.", True),
        ("## [1.2]\n### Added", "### Removed", "Reorder the entries.", False),
        ("Bring:", "Leave at home:", "Fix the typos.", True),
        ("## 2.1 Plans", "## 2.2 Results", "Make it clearer.", False),
    ],
)
def test_a_line_above_a_list_is_its_heading(first, second, asked, is_harm):
    before = f"{first}\n\n- Export.\n- The legacy mode.\n\n{second}\n\n- Login.\n"
    after = before.replace("- The legacy mode.\n", "") + "- The legacy mode.\n"
    assert bool(losses(redraft.compare(before, after, request=asked))) == is_harm


@pytest.mark.parametrize(("name", "told"), [("a.srt", "every cue"), ("a.po", "msgids"), ("a.tex", "escapes")])
def test_the_reviser_is_told_what_stays(name, told):
    model = ScriptedModel(critique=FAULTY, revise=proofread(DRAFTS[name]))
    run = redraft.run("Fix the typos.", draft=DRAFTS[name], model=model, rounds=1)
    assert told in next(call for call in run.calls if call.step == "revise").messages[-1].content


@pytest.mark.parametrize(("name", "label"), [("a.srt", "srt"), ("a.po", "po"), ("a.tex", "latex")])
def test_a_run_takes_the_text_out_of_its_fence(name, label):
    model = ScriptedModel(critique=FAULTY, revise=f"```{label}\n{proofread(DRAFTS[name])}```")
    run = redraft.run("Fix the typos.", draft=DRAFTS[name], model=model, rounds=1)
    assert run.text.strip() == proofread(DRAFTS[name]).strip()


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize(("name", "form"), [("a.srt", "subtitles"), ("a.po", "gettext"), ("a.tex", "latex")])
def test_any_damage_leaves_slots_and_marks_in_order(name, form, seed):
    rng, text = random.Random(seed), DRAFTS[name]
    for _ in range(rng.randint(1, 12)):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(['"', "\\", "{", "}", "$", "%", "\n", "\r\n", "[", ""]) + text[at + 2 :]
    layout = layout_of(text, form)
    for spans in ([slot.span for slot in layout.slots], [mark[:2] for mark in layout.marks]):
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges)
    assert all(text[slice(*one.span)] == one.text for one in sentences(text))

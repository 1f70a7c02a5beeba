import io

import docx

from redraft.files.documents.word.reading import WordFile
from redraft.files.documents.word.writing import from_markdown

TEXT = """# Plan

Be **bold**, *calm* and `exact`: see [the site](https://example.org/?a=1&b=2) <now>.
Second line.

3. Three
   - Inner
4. Four

> Quoted

1. Again

| Item | Cost |
|---|--:|
| Tea | 2 |

```python
if a:
    b(**c)
```
"""


def test_markdown_becomes_words_own_structure():
    data = from_markdown(TEXT)
    assert WordFile(data, "").text == (
        "# Plan\n\nBe bold, calm and exact: see the site <now>.\nSecond line.\n\n"
        "3. Three\n\n- Inner\n\n4. Four\n\n"
        "Quoted\n\n1. Again\n\n| Item | Cost |\n| Tea | 2 |\n\nif a:\n    b(**c)\n"
    )
    paragraphs = docx.Document(io.BytesIO(data)).paragraphs
    runs = {run.text: run for run in paragraphs[1].runs}
    assert runs["bold"].bold and runs["calm"].italic and runs["exact"].style.font.name == "Courier New"
    assert paragraphs[1].hyperlinks[0].url == "https://example.org/?a=1&b=2"
    assert (paragraphs[2].text, paragraphs[5].style.name, paragraphs[-1].style.name) == (
        "Three",
        "Quote",
        "Code",
    )


def test_code_is_not_read_as_markdown():
    [paragraph] = docx.Document(io.BytesIO(from_markdown("# note\n__all__ = []\n", is_code=True))).paragraphs
    assert paragraph.text == "# note\n__all__ = []"

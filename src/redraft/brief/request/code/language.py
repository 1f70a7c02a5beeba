"""Which programming language a task is in. It is settled before there is a task to ask."""

import re

from redraft.core.task import Task
from redraft.text.suffixes import language_of_file, suffix_of

_SPELLINGS = {"c++": "cpp", "c#": "csharp", "golang": "go", "shell": "bash", "node.js": "javascript"}
_NAMES = (
    r"(?i:javascript|typescript|rust|golang|java|kotlin|swift|scala|c\+\+|c#|ruby|php|perl|lua|haskell|julia|"
    r"bash|shell|powershell|sql|node\.js)|Go|C|R"
)
_THINGS = r"(?i:function|program|script|class|method|module|query|code|snippet)"
_ASKED = (
    rf"^\W*(?i:in|using) ({_NAMES})[,:]"
    rf"|^\W*(?i:write|create|implement|make|give me|generate|build)?\s*(?i:an? |some )?({_NAMES}) {_THINGS}\b"
    rf"|(?:{_THINGS}|(?i:written|it|this)) (?i:in) ({_NAMES})(?![\w+#])"
    rf"|\b(?i:in) ({_NAMES})\.?\s*$"
)


def language_of(request: str, draft_name: str, *, tested: bool) -> str:
    """Chooses a task's language: by the draft's file name, else as the request plainly asks, else Python."""
    if known := language_of_file(draft_name):
        return known
    opening = request[:300]
    asked = None if tested or re.search(r"(?i:python)|\bdef \w+\(", request) else re.search(_ASKED, opening)
    name = asked[asked.lastindex or 0].lower() if asked else "python"
    return _SPELLINGS.get(name, name)


def names_another_language(task: Task) -> bool:
    """Says whether the request mentions a language or a data format other than the draft's."""
    words = (_SPELLINGS.get(word, word) for word in re.findall(r"[a-z]+(?:\+\+|#)?", task.request.lower()))
    return any(word != task.language and suffix_of(word) != suffix_of(None) for word in words)

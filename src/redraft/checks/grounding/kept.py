"""The front matter, code blocks and link targets of a user's draft, which an edit must not touch."""

from collections import Counter

from redraft.checks.grounding.listing import excerpt, listed
from redraft.core.evidence import Finding
from redraft.document.protected import Part, protected_parts
from redraft.request import Intent


def protected(draft: str, intent: Intent) -> list[Part]:
    return [part for part in protected_parts(draft) if part.kind not in intent.may_change]


def kept(parts: list[Part], text: str) -> Finding:
    lost = list((Counter(parts) - Counter(protected_parts(text))).elements())
    if not lost:
        return Finding(check="kept", kind="edit", status="pass", detail=f"kept: {_kinds(parts)}")
    detail = f"changed or dropped: {listed([_describe(part) for part in lost])}; restore each as in the draft"
    return Finding(check="kept", kind="edit", status="fail", shortfall=len(lost) / len(parts), detail=detail)


def _describe(part: Part) -> str:
    if part.kind == "code":
        code = part.text.partition("\n")[2] if part.text.startswith(("```", "~~~")) else part.text.strip()
        return f"the code block that starts {excerpt(code, 40)}"
    return f"the link to {part.text}" if part.kind == "link" else "the front matter"


def _kinds(parts: list[Part]) -> str:
    names = {"front matter": "front matter", "code": "code blocks", "link": "link targets"}
    return ", ".join(dict.fromkeys(names[part.kind] for part in parts))

"""Slips in a task list that would leave something unchecked without a word."""

import json
import re
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from redraft.brief.rules.base import excerpt
from redraft.brief.rules.parsing import parse_rule
from redraft.core.errors import UsageError
from redraft.runs.batch.task_file import ASKED, column_name
from redraft.runs.batch.task_list import RULES, TaskList, TaskRow

_MEANT = {
    **dict.fromkeys(("requirement", "required", "rule", "constraint", "check"), "require"),
    **dict.fromkeys(("source_text", "source_document", "src"), "source"),
    **dict.fromkeys(("test", "unit_test", "test_case", "test_code"), "tests"),
    **dict.fromkeys(("draft_text", "first_draft"), "draft"),
    **{name: name for name in ASKED},
}
_NEXT_RULE = re.compile(r"(?:[;,|]| and\b)? ?(?<![\w-])(?=[\w-]+ ?=)|[;|] ?(?=json *(?:$|[;,|]))")


def likely_mistakes(tasks: TaskList) -> Iterator[str]:
    """Yields a notice for each column that seems misspelt, and one for rules that seem run together."""
    for column in tasks.columns:
        if meant := _meant(column_name(column)):
            yield (
                f"{tasks.name}: the column '{excerpt(column)}' is only carried to the results; nothing is "
                f"checked by it. Did you mean '{meant}'?"
            )
    joined = ((row, advice) for row in tasks if (advice := joined_rules(row)))
    if first := next(joined, None):
        others = sum(1 for _ in joined)
        more = f" and {others:,} more" if others else ""
        yield f"{tasks.name}, {first[0].place}{more}: {first[1]}"


def joined_rules(row: TaskRow) -> str | None:
    """Returns advice if one rule of the row seems to be several, or else None."""
    for rule in (rule for name in RULES for rule in row.fields.get(name, ())):
        parts = [part.strip() for part in _NEXT_RULE.split(rule[:2000]) if part.strip()]
        if len(parts) > 1 and all(map(_is_rule, parts)):
            spelled = json.dumps(parts, ensure_ascii=False)
            return f"'{excerpt(rule)}' is read as one rule. For several, write {spelled}, or one a line."
    return None


def _meant(name: str) -> str | None:
    """Returns the known column that this name seems to be meant for, if there is one."""
    stem = re.sub(r"s?_?\d*$", "", name[:40])
    typos = (known for known in ASKED if known[0] == name[:1] and OSA.distance(known, name) == 1)
    return _MEANT.get(stem) or (None if stem == "text" else next(typos, None))


def _is_rule(text: str) -> bool:
    try:
        parse_rule(text)
    except UsageError:
        return False
    return True

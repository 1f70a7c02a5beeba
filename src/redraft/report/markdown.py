"""A run as Markdown, for a pull request or a lab report. Text from users and models is escaped."""

import re
from collections.abc import Iterable, Iterator, Sequence

from redraft.core import history
from redraft.core.evidence import Critique, Finding
from redraft.core.record import Run
from redraft.report import diff, formatting, opinions, probes, summaries
from redraft.report.account import HELD_BACK, UNCHECKED, UNDONE, Account, Item
from redraft.report.check_table import CheckTable
from redraft.report.feedback import Point
from redraft.report.formatting import SIGN, STATUS_TONE
from redraft.report.headlines import Headline
from redraft.report.highlights import flags
from redraft.report.safe import one_line, plain
from redraft.report.summaries import Attempt

Blocks = Iterator[str]

# "@" and "#" would notify people and link issues on GitHub; "$" starts mathematics there.
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "\\`*_[]|~#$"} | {"<": "&lt;", ">": "&gt;", "&": "&amp;", "@": "@<!-- -->"}
)
_OPENS_A_BLOCK = re.compile(r"^(?=[-+=])|^\d+(?=[.)](?: |$))")
_TAGS = {"removed": "del", "added": "ins"}


def markdown(run: Run) -> str:
    return "\n\n".join(block for block in _blocks(run) if block) + "\n"


def _blocks(run: Run) -> Blocks:
    summary = summaries.summary(run)
    yield f"# {summary.headline.sign} {summary.headline.title}"
    yield from _why(summary.headline)
    if summary.error:
        yield f"**Error:** {inline(summary.error)}"
    yield from _account(summary.account)
    yield from _probes(summary.probes)
    yield _table([fact.label for fact in summary.facts], [[inline(str(fact)) for fact in summary.facts]])
    yield from _checks(summary.checks, "Draft", "Result" if run.best else "Draft")
    yield bullets([*(f"**Warning:** {inline(w)}" for w in summary.warnings), *map(inline, summary.notes)])
    if run.task.request:
        yield from ("## Request", _text(run.task.request, None))
    if run.best is not None:
        yield from ("## Result", _text(run.text, "diff" if run.task.drafts else run.task.language))
        marked = [] if run.task.language else flags(run.versions[run.best], run.text)
        yield bullets(inline(f"“{flag.words}”: {flag.why}") for flag in marked)
    if run.best:
        for name, before, after in history.changes(run):
            title = f"## Changes to {inline(name)}" if name else "## Changes from the draft"
            yield from (title, *_changes(before, after, run.task.language))
    yield from _scores(run)
    for attempt in summaries.attempts(run):
        yield from _attempt(run, attempt)
    yield from _spending(run)
    about = (
        f"redraft run {run.id}",
        formatting.date(run),
        f"recipe {run.task.recipe.name}",
        run.settings.strategy,
    )
    yield from ("---", f"{formatting.stopped(run)} {inline(' · '.join(about))}")


def _why(head: Headline) -> Blocks:
    emphasis = "*" if head.tier == "opinion" else "**"
    basis = f"{emphasis}{head.basis.capitalize()}.{emphasis} " if head.basis else ""
    yield basis + inline(head.reason)
    yield from map(inline, head.caveats)


def _account(told: Account) -> Blocks:
    for title, items in told.groups:
        yield from (f"## {title}", bullets(map(_item, items)))
    if told.held_back:
        yield from (f"## {HELD_BACK}", bullets(map(inline, told.why_held_back)))
        command = told.held_back.command
        yield f"If that is no harm, take it with `{command}`, or `run.held_back.text` in Python."
    if told.undone:
        yield from (f"## {UNDONE}", bullets(f"“{inline(words)}”" for words in told.undone))
    if told.named:
        yield from (
            "## Also changed, and not held against it",
            bullets(inline(i.line) for i in told.named),
        )
    if told.unchecked:
        yield from (f"## {UNCHECKED}", bullets(f"“{inline(words)}”" for words in told.unchecked))
    yield inline(told.cleared)
    yield told.meaning


def _probes(shown: Sequence[probes.Shown]) -> Blocks:
    if shown:
        yield f"## {probes.TITLE}"
    for each in shown:
        yield f"{each.sign} **{inline(each.name)}** {inline(each.detail)}"
        for label, text in each.blocks:
            yield from (f"{label}:", fenced(plain(text) or "(nothing)", "text"))
        if each.test:
            yield from (each.about_the_test, fenced(plain(each.test).strip(), "python"))


def _item(item: Item) -> str:
    aside = "; ".join(filter(None, (item.place, "the judge's opinion" * item.opinion)))
    head = f"{item.sign} **{item.label}**" + (f" ({inline(aside)})" if aside else "")
    rows = [("Input", item.input)] if item.input else []
    rows += zip(item.side_names, item.sides or (), strict=False)
    below = "".join(f"\n  - {name}: {inline(text) or '*nothing*'}" for name, text in rows)
    return head + (f": {inline(item.detail)}" if item.detail else "") + below


def _attempt(run: Run, attempt: Attempt) -> Blocks:
    version = attempt.version
    yield f"## {attempt.name} · {attempt.headline.title}"
    yield f"{attempt.source.capitalize()}; {formatting.count(version.words, 'word')}."
    yield from _why(attempt.brief)
    if attempt.index != run.best:
        yield from _account(attempt.account)
    yield bullets(f"*Judge (opinion):* {inline(f'{choice} {reason}')}" for choice, reason in attempt.votes)
    if version.advice:
        yield from _critique(
            version.advice, run, f"Critique of {attempt.base_mention}", problems=not attempt.points
        )
    yield _table(["Point", "Outcome"], [_point(point) for point in attempt.points])
    if attempt.index:
        yield from _checks(attempt.checks, attempt.rival, attempt.name)
    yield bullets(map(inline, attempt.notes))
    if version.explanation:
        yield f"*{attempt.author} (opinion):* {inline(version.explanation)}"
    if attempt.index != run.best:
        yield from (
            f"<details><summary>{attempt.text_title}</summary>",
            _text(attempt.text, run.task.language),
            "</details>",
        )
    if attempt.review:
        yield from _critique(attempt.review, run, "Critique of this version", problems=True)


def _point(point: Point) -> list[str]:
    advice = f"<br>Suggestion: {inline(point.suggestion)}" if point.suggestion else ""
    advice += f"<br>Now: {inline(point.now)}" if point.now else ""
    label = f"Check {inline(point.label)}" if point.from_check else f"*Critic, {point.label}*"
    basis = f" ({inline(point.basis)})" if point.basis else ""
    fate = f"**{point.fate}**" if point.measured else f"*{point.fate}*"
    return [f"{label}: {inline(point.text)}{advice}", fate + basis]


def _critique(critique: Critique, run: Run, title: str, *, problems: bool) -> Blocks:
    yield f"*{title} (opinion):* {inline(opinions.gist(critique))}"
    raised = [f"{p.severity.capitalize()}: {p.issue} {p.suggestion}" for p in critique.problems if problems]
    yield bullets(
        map(inline, (*raised, *(words for _, words in opinions.answers(critique, run.brief.checklist))))
    )


def _checks(table: CheckTable, before: str, after: str) -> Blocks:
    rows = [
        [
            inline(row.name) + (f"<br>from “{inline(row.latest.origin)}”" if row.latest.origin else ""),
            row.tier,
            *([_finding(row.before)] if table.paired else []),
            _finding(row.after) + (f" (**{row.change}**)" if row.change else ""),
        ]
        for row in table.rows
    ]
    yield _table(["Check", "Tier", *([before] if table.paired else []), after], rows)
    if table.folded:
        yield f"✓ {table.passing()}; those that pass throughout are not listed."


def _finding(finding: Finding | None) -> str:
    if finding is None:
        return "not checked"
    return f"{SIGN[STATUS_TONE[finding.status]]} {inline(finding.detail or finding.status)}"


def _scores(run: Run) -> Blocks:
    sides = ["Draft", "Result"] if run.best else ["Draft"]
    rows = [
        [
            inline(criterion),
            *(f"{s.score}/10 {inline(s.justification)}" if s else "" for s in pair[: len(sides)]),
        ]
        for criterion, *pair in opinions.scores(run)
    ]
    if rows:
        yield from ("## Scores (opinion)", _table(["Criterion", *sides], rows))


def _spending(run: Run) -> Blocks:
    rows = [
        [
            s.role,
            s.models,
            f"{s.usage.calls}",
            str(formatting.tokens(s.usage)),
            str(formatting.cost(s.usage)),
            formatting.duration(s.seconds),
        ]
        for s in summaries.spending(run)
    ]
    if rows:
        header = ["Role", "Model", "Calls", "Tokens", "Cost", "Time"]
        yield from ("## Cost by role", _table(header, [[inline(cell) for cell in row] for row in rows]))


def _changes(before: str, after: str, language: str | None) -> Blocks:
    rows = diff.compare(before, after, language)
    shown = [stretch.rows for stretch in diff.fold(rows, 3 if language else 0) if not stretch.folded]
    if not shown:
        yield diff.no_change(language)
    elif language:
        hunks = (
            "\n".join(diff.GUTTER[kind] + text for _, (kind, text) in diff.unified(hunk)) for hunk in shown
        )
        yield fenced("\n@@\n".join(hunks), "diff")
    else:
        yield from (
            "> " + "".join(map(_piece, diff.abridged(row, 80))).strip() for hunk in shown for row in hunk
        )


def _piece(piece: diff.Piece) -> str:
    if piece.kind == "same":
        return _escaped(piece.text.replace("\n", " "))
    lead, core, tail = diff.edges(piece.text)
    return f"{' ' * bool(lead)}<{_TAGS[piece.kind]}>{inline(core)}</{_TAGS[piece.kind]}>{' ' * bool(tail)}"


def _text(text: str, language: str | None) -> str:
    text = plain(text).strip("\n")
    if language:
        return fenced(text, re.sub(r"[^\w+#-]", "", language))
    paragraphs = re.split(r"\n{2,}", "\n".join(map(inline, text.split("\n"))))
    return "\n>\n".join("> " + paragraph.replace("\n", "  \n> ") for paragraph in paragraphs)


def fenced(code: str, label: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{label}\n{code}\n{fence}"


def inline(text: str) -> str:
    return _escaped(one_line(text))


def _escaped(text: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", text.translate(_ESCAPES))


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows) if rows else ()
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

"""Lays out two runs side by side: what was different going in, and what came of it."""

from collections.abc import Iterable, Iterator

from redraft.core import history
from redraft.core.evidence import Critique
from redraft.core.record import Run
from redraft.core.task import ROLES, Document, Settings
from redraft.core.versions import Version
from redraft.models.money import dollars
from redraft.report import formatting
from redraft.report.blocks import Block, CheckList, Group, Paragraph, Receipt, Table, TableRow, TextDiff
from redraft.report.layout import checks, common, opinions
from redraft.report.layout.run import headline, result_text

Sides = tuple[str, str, str]
"""This is a name, with its value in the first run and in the second."""

_NAMES = ("First", "Second")
_NO_DIFFERENCE = "Nothing: the same request, material, prompts, models and settings."
_LONGEST_CELL, _MOST_WORDS_IN_BRIEF = 60, 400


def two_runs_receipt(first: Run, second: Run, *, brief: bool = False) -> Receipt:
    """Lays out two runs: the inputs that differed, their critiques and results, and their figures."""
    outcomes = _table(first, second, _paired(_outcome(first), _outcome(second)), missing="–")
    table = CheckList(checks.paired(_result(first), _result(second)), *_NAMES)
    language = first.task.language and second.task.language
    blocks = [Group(_differences(first, second), "What differed")]
    if not brief:
        blocks += _critiques(first, second)
    blocks.append(
        Group([TextDiff(first.text, second.text, language, _NAMES)], "The two results", "first → second")
    )
    texts = [_text(run, name, brief=brief) for run, name in zip((first, second), _NAMES, strict=True)]
    blocks += [Group(texts), Group([outcomes], "What came of it")]
    return Receipt([*blocks, *common.evidence(table, ())], brief=brief)


def _differences(first: Run, second: Run) -> list[Block]:
    """Lays out the inputs that differed: the short ones in a table, and each long one as a diff."""
    settings = _differing(settings_of(first), settings_of(second))
    texts = _differing(texts_of(first), texts_of(second))
    if _continues(second, first):
        texts = [sides for sides in texts if sides[0] not in ("Draft", "Earlier requests")]
        settings.insert(0, ("Draft", "its own", "the first run's result"))
    short = [sides for sides in texts if _fits_a_cell(sides)]
    blocks: list[Block] = []
    if short or settings:
        blocks.append(_table(first, second, [*short, *settings], missing="none"))
    for name, before, after in (sides for sides in texts if sides not in short):
        blocks.append(Group([TextDiff(before, after, None, _NAMES)], name, "first → second"))
    return blocks or [Paragraph(_NO_DIFFERENCE)]


def _continues(later: Run, earlier: Run) -> bool:
    """Says whether the later run took the earlier one's result as its draft."""
    if later.parent != earlier.id or not earlier.versions or later.task.draft is None:
        return False
    return later.task.draft.text == earlier.versions[earlier.best or 0].text


def _fits_a_cell(sides: Sides) -> bool:
    return all(len(text) <= _LONGEST_CELL and "\n" not in text for text in sides[1:])


def _table(first: Run, second: Run, rows: list[Sides], missing: str) -> Table:
    """Tabulates values of the two runs, with the word `missing` where one run has none."""
    cells = [TableRow(name, (one or missing, other or missing)) for name, one, other in rows]
    return Table(("", f"First, {first.id}", f"Second, {second.id}"), cells)


def _critiques(first: Run, second: Run) -> Iterator[Group]:
    """Sets side by side what each run's critic said first, which is its view of the draft."""
    if not (_first_critique(first) or _first_critique(second)):
        return
    columns: list[Block] = []
    for run, name in zip((first, second), _NAMES, strict=True):
        if critique := _first_critique(run):
            columns.append(opinions.critique(critique, name, run.brief.checklist))
        else:
            columns.append(Paragraph(f"{name}: no critique was written.", "muted"))
    is_same_draft = first.versions and second.versions and first.versions[0].text == second.versions[0].text
    aside = "of the same first draft" if is_same_draft else "each of its own draft"
    yield Group(columns, "The two critiques", aside, layout="columns")


def _text(run: Run, name: str, *, brief: bool) -> Block:
    """Lays out the result of one of the two runs."""
    if run.best is None:
        text: Block = Paragraph("There is none.", "muted")
    elif brief and len(run.text.split()) > _MOST_WORDS_IN_BRIEF:
        text = Paragraph("It is long; --verbose shows it.", "muted")
    else:
        text = result_text(run)
    return Group([text], f"{name} result", f"run {run.id}", layout="folded")


def _differing(first: dict[str, str], second: dict[str, str]) -> list[Sides]:
    return [(name, one, other) for name, one, other in _paired(first, second) if one != other]


def texts_of(run: Run) -> dict[str, str]:
    """Returns each text that went into a run, by name."""
    task = run.task
    return {
        "Request": task.request,
        "Earlier requests": "\n".join(earlier.request for earlier in task.earlier if earlier.request),
        "Draft": joined([task.draft]),
        "Source": joined(task.sources),
        "Tests": joined(task.tests),
        "Rules": "\n".join(task.require),
        "Style guide": joined([task.guide]),
        "Conversation": "" if task.earlier else task.conversation,
        "Commands": "\n".join((*task.check_commands, *task.test_commands)),
        "Workloads": "\n".join(task.bench),
        **{f"{role.capitalize()}'s prompt": task.recipe.prompts.get(role, "") for role in ROLES},
    }


def settings_of(run: Run) -> dict[str, str]:
    """Returns each setting of a run in words, by name."""
    task, settings = run.task, run.settings
    values = {name: getattr(settings, name) for name in Settings.model_fields if name != "models"}
    values |= {
        name: getattr(task, name) for name in ("language", "function", "python", "unconfined", "infer")
    }
    if settings.budget_usd is not None:
        values["budget_usd"] = dollars(settings.budget_usd)
    words = {True: "yes", False: "no"}
    return {
        "Recipe": task.recipe.name,
        "Model": formatting.models(settings.models),
        **{
            name.replace("_", " ").capitalize(): words[value] if isinstance(value, bool) else str(value)
            for name, value in values.items()
            if value is not None
        },
    }


def joined(documents: Iterable[Document | None]) -> str:
    return "\n\n".join(document.text for document in documents if document)


def _outcome(run: Run) -> dict[str, str]:
    """Returns the verdict and the main figures of a run in words, by name."""
    result = _result(run)
    kept = sum(bool(version.decision and version.decision.kept) for version in run.versions)
    return {
        "Verdict": headline(run).title,
        "Required checks": checks.single(result.findings).progress,
        "Words": f"{result.words:,}",
        "Revisions kept": f"{kept} of {len(run.versions[1:])}",
        "Model calls": f"{run.usage.calls:,}",
        "Tokens": formatting.tokens(run.usage).value,
        "Cost": formatting.cost(run.usage).value,
        "Time": formatting.duration(run.seconds),
    }


def _first_critique(run: Run) -> Critique | None:
    said = (*(version.advice for version in run.versions), *(version.critique for version in run.versions))
    return next(filter(None, said), None)


def _result(run: Run) -> Version:
    return history.incumbent(run) if run.versions else Version(text="")


def _paired(first: dict[str, str], second: dict[str, str]) -> list[Sides]:
    """Lines up two sets of named values, leaving out the names that have a value in neither."""
    sides = ((name, first.get(name, ""), second.get(name, "")) for name in first | second)
    return [side for side in sides if any(side[1:])]

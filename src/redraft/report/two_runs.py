"""Two runs side by side: what was different going in, and what came of it."""

from collections.abc import Iterable
from dataclasses import dataclass

from redraft.core import history
from redraft.core.evidence import Critique
from redraft.core.record import Run
from redraft.core.task import ROLES, Document, Settings
from redraft.core.versions import Version
from redraft.models.money import dollars
from redraft.report import check_table, formatting, summaries
from redraft.report.check_table import CheckTable

Sides = tuple[str, str, str]
"""A name, with its value in the first run and in the second."""

_SHORT = 60


@dataclass(frozen=True)
class TwoRuns:
    first: Run
    second: Run
    settings: list[Sides]
    """What differed and fits a table's cell."""
    texts: list[Sides]
    """What differed and is best read as a diff."""
    outcomes: list[Sides]
    checks: CheckTable

    @property
    def critiques(self) -> tuple[Critique | None, Critique | None]:
        """What each run's critic said first, which is its view of the draft."""
        return _first_critique(self.first), _first_critique(self.second)

    @property
    def same_draft(self) -> bool:
        first, second = self.first.versions, self.second.versions
        return bool(first and second) and first[0].text == second[0].text

    @property
    def language(self) -> str | None:
        return self.first.task.language and self.second.task.language


NO_DIFFERENCE = "Nothing: the same request, material, prompts, models and settings."


def two_runs(first: Run, second: Run) -> TwoRuns:
    settings, texts = (
        [sides for sides in _paired(of(first), of(second)) if sides[1] != sides[2]]
        for of in (settings_of, texts_of)
    )
    if (
        first.id == second.parent
        and first.versions
        and first.versions[first.best or 0].text == (second.task.draft and second.task.draft.text)
    ):
        texts = [sides for sides in texts if sides[0] not in ("Draft", "Earlier requests")]
        settings.insert(0, ("Draft", "its own", "the first run's result"))
    short = [sides for sides in texts if max(map(len, sides[1:])) <= _SHORT and "\n" not in "".join(sides)]
    return TwoRuns(
        first,
        second,
        [(name, a or "none", b or "none") for name, a, b in (*short, *settings)],
        [sides for sides in texts if sides not in short],
        [(name, a or "–", b or "–") for name, a, b in _paired(_outcome(first), _outcome(second))],
        check_table.paired(_result(first), _result(second)),
    )


def texts_of(run: Run) -> dict[str, str]:
    """All the words that went into a run, by name."""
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
    result = _result(run)
    kept = sum(bool(version.decision and version.decision.kept) for version in run.versions)
    return {
        "Verdict": summaries.summary(run).headline.title,
        "Required checks": check_table.single(result.findings).progress,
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
    sides = ((name, first.get(name, ""), second.get(name, "")) for name in first | second)
    return [side for side in sides if any(side[1:])]

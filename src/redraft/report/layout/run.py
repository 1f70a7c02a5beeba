"""Lays out the receipt of a run."""

from collections.abc import Iterator
from dataclasses import replace

from redraft.core import history
from redraft.core.calls import Usage, total
from redraft.core.evidence import Contrast
from redraft.core.record import Run
from redraft.core.task import ROLES
from redraft.core.versions import effects_of
from redraft.report import effects, formatting
from redraft.report.blocks import (
    Block,
    CheckList,
    Footer,
    Group,
    Headline,
    Paragraph,
    Receipt,
    Statistics,
    Table,
    TableRow,
    TextDiff,
    grouped,
)
from redraft.report.check_table import CheckTable
from redraft.report.formatting import Statistic
from redraft.report.layout import account, checks, common, headlines, opinions, rounds
from redraft.report.layout.growth_chart import growth_charts
from redraft.report.layout.highlights import full_text
from redraft.report.layout.probes import probes_of
from redraft.report.layout.version_names import mention, name_of
from redraft.report.safe import one_line
from redraft.text.plurals import plural

_MOST_DIFF_LINES, _MOST_DIFF_LINES_OF_CODE = 14, 40
_LONG_REQUEST_CHARACTERS, _LONG_RESULT_WORDS = 300, 700
_COST_COLUMNS = ("Role", "Calls", "Tokens in", "Cached", "Tokens out", "Reasoning", "Cost", "Time")


def run_receipt(run: Run, *, brief: bool = False) -> Receipt:
    """Lays out a run. A brief receipt leaves out the request and the result, which its reader has at hand."""
    blocks: list[Block] = [headline(run), *doubts(run, brief=brief)]
    if brief:
        blocks += [*evidence(run, charts=False), Statistics(statistics(run)), *_unsupported_claims(run)]
        blocks += [*_changes(run), *_scores(run), *rounds.rounds_in_brief(run)]
        if run.best is not None:
            blocks.append(Footer(headlines.stopped(run), recap=_recap(run)))
    else:
        blocks += [*_request(run), *evidence(run), Statistics(statistics(run))]
        blocks += [*_changes(run), *_result(run), *appendix(run)]
    label = f"{run.task.recipe.name} · {run.settings.strategy} · run {run.id}"
    return Receipt(blocks, label=label, title=run.task.request, brief=brief)


def headline(run: Run) -> Headline:
    """Words the verdict of a run, with its error and warnings."""
    if run.best is None:
        head = Headline("No draft", "bad" if run.error else "warn", headlines.stopped(run))
    elif (index := _rejected_version(run)) is None:
        head = headlines.of_run(run, effects.in_result(run), "")
    else:
        version = run.versions[index]
        rejection = f"{name_of(run, index)} was rejected. {headlines.of_version(version).reason}"
        head = headlines.of_run(run, effects_of(version), rejection)
    return replace(head, error=run.error, warnings=tuple(dict.fromkeys(run.warnings)))


def doubts(run: Run, *, brief: bool = False, explains_held_back: bool = True) -> Iterator[Block]:
    """Lays out what the result did besides its gains, and its probes.

    Where the draft was kept, the harms are those of the last version that was set against it.
    """
    if run.best is not None:
        yield from grouped(_besides_gains(run, brief=brief, explains_held_back=explains_held_back))
        yield from probes_of(history.incumbent(run))


def check_table(run: Run) -> CheckTable:
    """Tabulates the checks of the draft and, if that is another version, of the result."""
    if run.best is None:
        return checks.single(())
    if run.best == 0:
        return checks.single(run.versions[0].findings)
    return checks.paired(run.versions[0], history.incumbent(run), _contrast_with_draft(run))


def evidence(run: Run, *, charts: bool = True) -> Iterator[Block]:
    """Lays out the checks of the draft and the result, with what else a program observed."""
    notes = []
    if run.best is not None:
        result = history.incumbent(run)
        notes = common.observations(result, _contrast_with_draft(run), rounds.corrections(run, result))
    table = CheckList(check_table(run), "Draft", "Result" if run.best else "Draft", "Evidence")
    return common.evidence(table, [*notes, *run.brief.remarks], growth_charts(run) if charts else ())


def statistics(run: Run) -> list[Statistic]:
    """Lists a run's sizes, tokens, cost, time and models."""
    found = []
    if run.best is not None:
        versions = [run.versions[index] for index in sorted({0, run.best})]
        found += common.sizes(versions, run.task.language)
    found += common.bill(run.usage)
    found.append(Statistic("Time", formatting.duration(run.seconds), plural(run.usage.calls, "model call")))
    if run.parent is not None and run.earlier_usage is not None:
        found += _with_earlier_runs(run, run.earlier_usage)
    if run.settings.models:
        found.append(Statistic("Model", formatting.models(run.settings.models)))
    return found


def result_text(run: Run) -> Block:
    """Lays out the text of the result, which for several files is a patch."""
    return full_text(history.incumbent(run), run.text, "diff" if run.task.drafts else run.task.language)


def appendix(run: Run) -> Iterator[Block]:
    """Lays out the end of a full receipt: the scores, every round, and the cost of each role."""
    yield from _scores(run)
    yield from rounds.rounds_in_full(run)
    if run.calls:
        yield Group([Table(_COST_COLUMNS, list(_cost_by_role(run)), numeric=True)], "Cost by role")
    date = f"{run.created[:16].replace('T', ' ')} UTC"
    yield Footer(f"{headlines.stopped(run)} Run {run.id}, {date}.", recap=_recap(run), has_legend=True)


def _rejected_version(run: Run) -> int | None:
    """Returns the version that was held back, or else the last one rejected, if the draft was kept."""
    if run.best:
        return None
    decided = [index for index, version in enumerate(run.versions) if version.decision]
    held = run.held_back
    held_back = [index for index in decided if held and index in held.versions]
    return held_back[0] if held_back else max(decided, default=None)


def _besides_gains(run: Run, *, brief: bool, explains_held_back: bool) -> Iterator[Block]:
    """Lists the harms, what was put back or held back, what was not done or checked, and other changes."""
    result, index, said = history.incumbent(run), _rejected_version(run), headline(run).reason
    of_prose, in_result = not run.task.language, effects.in_result(run)
    if index is None:
        yield from account.harms(in_result, said, of_prose=of_prose)
    else:
        in_rejected = effects_of(run.versions[index])
        yield from account.harms(in_rejected, said, of_prose=of_prose, rejected=mention(run, index))
    yield from account.restored(effects.put_back_in_result(run), of_prose=of_prose)
    if held := run.held_back:
        if explains_held_back:
            # The harms of a rejected version are listed in full just above.
            yield account.held_back(held, held.reasons if index is None else (), brief=brief)
        else:
            yield account.held_back_text(held, "Read the revision that was held back")
    yield from account.not_done(effects.undone(run))
    if index is None:
        yield from account.harmless(in_result, of_prose=of_prose, brief=brief)
    # Where the judge has said what became of each instruction, none went unheeded.
    if not (result.assessment and result.assessment.tells):
        yield from account.unchecked(run.unchecked)
    yield from account.cleared(run.versions, result.text)
    if index is None:
        yield from account.who_read(in_result, said)


def _contrast_with_draft(run: Run) -> Contrast | None:
    result = history.incumbent(run)
    return result.contrast if result.rival == 0 else None


def _unsupported_claims(run: Run) -> Iterator[Block]:
    if run.best is not None and (critique := history.incumbent(run).critique):
        yield from opinions.unsupported_claims(critique)


def _scores(run: Run) -> Iterator[Block]:
    if run.best is not None:
        yield from opinions.scores(run)


def _request(run: Run) -> Iterator[Block]:
    """Quotes the request, folded away if it is long."""
    request = run.task.request.strip()
    if len(request) > _LONG_REQUEST_CHARACTERS:
        yield Group([Paragraph(request, "verbatim")], "Request", one_line(request, 160), layout="folded")
    elif request:
        yield Group([Paragraph(request, "verbatim")], "Request")


def _changes(run: Run) -> Iterator[Block]:
    """Lays out the diff from the draft to the result, one file at a time."""
    if not run.best:
        return
    language = run.task.language
    most = _MOST_DIFF_LINES_OF_CODE if language and not run.task.drafts else _MOST_DIFF_LINES
    for file, before, after in history.changes(run):
        yield common.changes(TextDiff(before, after, language, ("Draft", "Result"), most), file)


def _result(run: Run) -> Iterator[Block]:
    """Lays out the result under its title, folded away if it is long."""
    if run.best is None:
        return
    text, words = result_text(run), history.incumbent(run).words
    if words > _LONG_RESULT_WORDS:
        text = Group([text], f"Read all {plural(words, 'word')}", layout="folded")
    yield Group([text], "Result", mention(run, run.best))


def _recap(run: Run) -> Headline:
    """Gives the verdict again for the last line, where an unmet requirement must not be hidden."""
    head = headline(run)
    caveats = ("A required check is not met.",) if run.passed is False else ()
    return Headline(head.title, head.tone, caveats=caveats)


def _with_earlier_runs(run: Run, earlier: Usage) -> Iterator[Statistic]:
    """Says what the runs before a follow-up spent, and what all of them spent together."""

    def calls_and_tokens(usage: Usage) -> str:
        return f"{plural(usage.calls, 'call')}; tokens {formatting.tokens(usage).value}"

    spent = f"{calls_and_tokens(earlier)}; cost {formatting.cost(earlier).value}"
    yield Statistic("Follows", f"run {run.parent}", spent)
    if run.calls:
        in_all = total((earlier, run.usage))
        yield Statistic("In all", f"cost {formatting.cost(in_all).value}", calls_and_tokens(in_all))


def _cost_by_role(run: Run) -> Iterator[TableRow]:
    """Yields a row of calls, tokens, cost and time for each role that was called."""
    for role in ROLES:
        calls = [call for call in run.calls if call.role == role]
        if not calls:
            continue
        usage = total(call.usage for call in calls)
        tokens = (usage.input_tokens, usage.cached_tokens, usage.output_tokens, usage.reasoning_tokens)
        seconds = formatting.duration(sum(call.seconds for call in calls))
        cells = [*map(formatting.figure, (usage.calls, *tokens)), str(formatting.cost(usage)), seconds]
        models = ", ".join(dict.fromkeys(call.model for call in calls))
        yield TableRow(role, cells, f"{models} (partial)" if usage.partial else models)

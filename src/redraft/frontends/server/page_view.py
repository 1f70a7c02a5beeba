"""A run as the page shows it, in the page's own terms."""

import re
from collections.abc import Collection
from typing import Any

from redraft.api import choice
from redraft.api.follow_up import was_not_carried_out
from redraft.api.rerun import has_borrowed_draft
from redraft.core.evidence import Finding
from redraft.core.record import Run
from redraft.core.versions import Version
from redraft.frontends.server.page_form import form_of
from redraft.report import html
from redraft.report.layout import headlines
from redraft.report.layout.change import change_receipt
from redraft.report.layout.panels import panels, text_panel
from redraft.report.safe import one_line
from redraft.text.suffixes import suffix_of

_FIELDS = {
    "source": "source",
    "draft": "draft",
    "tests": "“Tests”",
    "require": "“Rules”",
    "guide": "the style guide",
}
_SERVERS = r"max-tokens|reasoning-effort|budget-\w+|model|base-url|rounds"
_COMMAND_LINES = r"check-command|test-command|bench(?: EXPR)?|python|unconfined|function|encoding"
_FLAG = re.compile(rf"(?<![\w-])--(?:({'|'.join(_FIELDS)})|({_SERVERS})|{_COMMAND_LINES})(?![\w-])")
_MOST_REASONS = 3
_STATES = {"error": "Failed", "interrupted": "Interrupted", "budget": "Out of budget", None: "Running"}


def view_of(run: Run, *, running: bool = False) -> dict[str, Any]:
    """Returns all that the page shows of a run, as JSON data."""
    if run.stop_reason is None and not running:
        # Its process died before it could say so.
        run = run._with(stop_reason="interrupted")
    running = run.stop_reason is None
    chosen = bool(run.versions) and run.versions[-1].origin == "choice"
    follows = bool(run.task.earlier) and not chosen
    return {
        "id": run.id,
        "title": "Your choice" if chosen else _STATES.get(run.stop_reason, "Finished"),
        "running": running,
        "finished": run.stop_reason not in _STATES,
        "text": run.text,
        "language": run.task.language,
        "files": _files(run),
        "parent": run.parent,
        "form": form_of(run),
        "chosen": chosen,
        "borrowed": has_borrowed_draft(run),
        "unsent": run.task.request if follows and was_not_carried_out(run) else "",
        "offers": [] if running else _offers(run),
        "held": None if running else _held_back(run),
        "panels": {
            name: html.fragment(panel, "panel") for name, panel in panels(_in_page_terms(run)).items()
        },
    }


def text_with(run: Run, number: int | None, taken: Collection[int]) -> dict[str, str]:
    """Gives the draft with these changes made, as text and as markup. Nothing is checked or saved."""
    text = choice.text_of(run, choice.offer_of(run, number), taken)
    shown = run._with(versions=(run.versions[0], Version(text=text)), best=1)
    return {"text": shown.text, "html": html.fragment(text_panel(shown), "panel")}


def _offers(run: Run) -> list[dict[str, Any]]:
    """Lists the versions whose changes the page lets the user choose among."""
    offers: list[dict[str, Any]] = []
    if run.best and run.versions[run.best].text != run.versions[0].text:
        offers.append({"round": "", "name": "The result"})
    rounds = choice.rounds_on_offer(run)
    if held := run.held_back:
        offers.append({"round": choice.HELD_BACK, "name": "Held back"})
        rounds = [number for number in rounds if choice.offer_of(run, number).after != held.text]
    return offers + [{"round": number, "name": _round(run, number)} for number in rounds]


def _held_back(run: Run) -> list[str] | None:
    """Lists why a revision was held back, if one was."""
    if (held := run.held_back) is None:
        return None
    reasons = [one_line(reason, 240) for reason in held.reasons[:_MOST_REASONS]]
    if more := len(held.reasons[_MOST_REASONS:]):
        reasons.append(f"and {more} more")
    return reasons


def _files(run: Run) -> list[dict[str, str]]:
    """Lists the kinds of file that the result can be downloaded as."""
    if run.task.drafts:
        kinds = {".diff": "Patch"}
    elif run.task.language:
        kinds = {suffix_of(run.task.language): "Code", ".docx": "Word"}
    else:
        kinds = {".txt": "Text", ".md": "Markdown", ".docx": "Word"}
    return [{"name": f"redraft-{run.id[:6]}{end}", "kind": f"{kind} ({end})"} for end, kind in kinds.items()]


def changes_of(run: Run, number: int | None) -> list[dict[str, Any]]:
    """Lists the changes on offer. In a version that was not kept, the harmful ones start unticked."""
    offer = choice.offer_of(run, number)
    return [
        {
            "number": change.number,
            "html": html.fragment(change_receipt(offer, change), "change"),
            "taken": number is None or not change.harms,
        }
        for change in offer.changes
    ]


def page_terms(message: str) -> str:
    """Rewords a message so that it names the page's fields in place of the command's options."""

    def term(flag: re.Match[str]) -> str:
        if flag[1]:
            return _FIELDS[flag[1]]
        return f"{flag[0]} ({'an option of redraft serve' if flag[2] else 'on the command line'})"

    return _FLAG.sub(term, message)


def _round(run: Run, number: int) -> str:
    version = next(version for version in run.versions[1:] if version.round == number)
    return f"Round {number} · {headlines.of_version(version).title.lower()}"


def _in_page_terms(run: Run) -> Run:
    """Returns the run with its remarks, warnings and error naming the page's fields, not options."""
    return run._with(
        brief=run.brief._with(remarks=tuple(map(page_terms, run.brief.remarks))),
        warnings=tuple(map(page_terms, run.warnings)),
        error=run.error and page_terms(run.error),
        versions=tuple(map(_version_in_page_terms, run.versions)),
    )


def _version_in_page_terms(version: Version) -> Version:
    def finding(found: Finding) -> Finding:
        # Any other detail may quote the user's own text.
        return found._with(detail=page_terms(found.detail)) if found.status == "unknown" else found

    contrast = version.contrast and version.contrast._with(
        remarks=tuple(map(page_terms, version.contrast.remarks))
    )
    remarks = tuple(map(page_terms, version.remarks))
    return version._with(remarks=remarks, findings=tuple(map(finding, version.findings)), contrast=contrast)

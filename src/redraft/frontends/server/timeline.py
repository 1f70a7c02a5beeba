"""A run's events, worded for the page to show as they happen."""

from typing import Any

from redraft.core.evidence import Finding
from redraft.core.protocols import Event, Step
from redraft.core.record import Run
from redraft.frontends.server.page_view import page_terms
from redraft.loop.actions import ACTIONS
from redraft.report import formatting
from redraft.report.layout import headlines
from redraft.report.layout.rounds import Attempt
from redraft.report.layout.version_names import round_name
from redraft.report.safe import one_line, plain
from redraft.text.plurals import plural

Update = dict[str, Any]

_MOST_CHECKS = 30


def update_for(event: Event) -> Update | None:
    """Returns what the page's timeline shows for an event, or None if it shows nothing."""
    run, step = event.run, event.step
    if event.kind == "start":
        return {"kind": "start", "id": run.id}
    if step is None:
        return None
    action = ACTIONS[step.kind]
    if event.kind == "text":
        # Even without its words, it tells that the model is answering.
        return {"kind": "text", "text": plain(event.text) if action.writes and not action.structured else ""}
    if event.kind == "call":
        return {"kind": "call", "model": one_line(run.calls[-1].model, 60)}
    if event.kind == "update" and step.kind == "decide":
        head = headlines.of_version(run.versions[-1])
        return {"kind": "verdict", "title": head.title, "tone": head.tone, "reason": plain(head.reason)}
    has_asked = event.kind == "update" and bool(run.calls) and run.calls[-1].step == step.kind
    if not (action.label(run) or has_asked):
        return None
    if event.kind == "step":
        label = headlines.waiting(run) or action.label(run)
        return {"kind": "step", "round": _heading_for(run, step), "label": label, "asks": action.label(run)}
    spent = f"{plural(run.usage.calls, 'call')} · cost {formatting.cost(run.usage).value}"
    return {"kind": "outcome", "label": action.done, "spent": spent, **_outcome(run, step)}


def _heading_for(run: Run, step: Step) -> str:
    """Returns the timeline's heading that a step goes under: the draft, a round, or the scores."""
    if step.kind == "score":
        return "Scores"
    return round_name(run, step.round, step.passage) if step.round else "Draft"


def _outcome(run: Run, step: Step) -> Update:
    """Returns what came of a step, for the timeline: a failure, a text, its checks or the model's words."""
    if run.progress.failures and (fault := run.calls[-1].fault):
        return {
            "label": "Failed, and will be tried again",
            "trouble": page_terms(one_line(fault.message, 300)),
        }
    if run.error or not run.versions or (run.stop_reason == "budget" and step.kind != "check"):
        return {"label": "Stopped"} if run.stop_reason else {}
    version = run.versions[step.version or 0]
    if ACTIONS[step.kind].writes:
        newest = Attempt(run, len(run.versions) - 1)
        return {"text": plain(newest.text), "code": run.task.language is not None}
    if step.kind == "check":
        findings = sorted(version.findings, key=lambda finding: finding.status == "pass")
        return {"checks": list(map(_check_row, findings[:_MOST_CHECKS]))}
    said = ACTIONS[step.kind].said(run, step)
    return {"said": [one_line(text, 400) for text in said]} if said else {}


def _check_row(finding: Finding) -> Update:
    """Returns a finding as a row of the timeline."""
    tone = formatting.STATUS_TONE[finding.status]
    name, detail = one_line(finding.check, 60), one_line(finding.seen.partition("\n")[0], 200)
    return {"name": name, "tone": tone, "sign": formatting.SIGN[tone], "detail": detail}

"""Lays out the probes of a comparison or a run, each with what it printed before and after."""

from collections.abc import Iterator
from dataclasses import replace

from redraft.core.probes import Probed
from redraft.core.versions import Version
from redraft.report.blocks import Block, Field, Group, Item, Items, Snippet

_REGRESSION_TEST = "A regression test. It fails before this change, and passes after it."
_FAILING_TEST = "A test that passes before this change, and fails after it."


def probes_of(version: Version) -> Iterator[Block]:
    """Lists the probes that were run on a version and on what it was set against."""
    probes = version.contrast.probes if version.contrast else ()
    items = [_item(probed) for probed in probes if not _is_idle(probed)]
    if items:
        yield Group([Items(items)], "Probes")


def _is_idle(probed: Probed) -> bool:
    """Says whether this is a model's probe that could not run, which the user can do nothing about."""
    return bool(probed.probe.about) and probed.outcome == "nothing" and not _is_unmended(probed)


def _is_unmended(probed: Probed) -> bool:
    """Says whether the probe of a claimed bug prints the same after the revision as before."""
    return probed.probe.of_a_bug and bool(probed.before) and probed.before == probed.after


def _item(probed: Probed) -> Item:
    """Words one probe. Its source and outputs are shown only if they tell something."""
    probe = probed.probe
    texts = {"probe": probe.source.strip(), "before": probed.before, "after": probed.after}
    fields = [Field(label, text, multiline=True) for label, text in texts.items()]
    telling = Item("warn", probe.name, detail=probe.about, fields=fields, stressed=True)
    if probe.of_a_bug and probed.outcome in ("differs", "mended"):
        return replace(telling, tone="good", test=_test(probed, _REGRESSION_TEST))
    if _is_unmended(probed):
        return replace(telling, detail=f"{probe.about} Its probe prints what it did before.")
    if probed.tells:
        telling = replace(telling, test=_test(probed, _FAILING_TEST))
        return replace(telling, tone="bad") if probed.outcome == "crashes" else telling
    return Item("plain", probe.name, "" if probed.outcome == "agrees" else "shows nothing", probed.detail)


def _test(probed: Probed, caption: str) -> Snippet | None:
    return Snippet(caption, probed.test) if probed.test else None

"""What a receipt says of the probes of a comparison or a run, whatever it is laid out in."""

from collections.abc import Iterable
from dataclasses import dataclass

from redraft.core.probes import Probed
from redraft.report.formatting import SIGN, Tone

TITLE = "Probes"


@dataclass(frozen=True)
class Shown:
    tone: Tone
    name: str
    detail: str
    blocks: tuple[tuple[str, str], ...] = ()
    """These are its source and its two outputs, each with a label. One that agreed needs none."""
    test: str = ""
    about_the_test: str = ""

    @property
    def sign(self) -> str:
        return SIGN[self.tone]


def shown(probes: Iterable[Probed]) -> tuple[Shown, ...]:
    """A model's probe that could not run is left out, since the user can do nothing about it."""
    return tuple(_one(each) for each in probes if not _is_idle(each))


def _is_idle(probed: Probed) -> bool:
    return bool(probed.probe.about) and probed.outcome == "nothing" and not _is_unmended(probed)


def _is_unmended(probed: Probed) -> bool:
    return probed.probe.of_a_bug and bool(probed.before) and probed.before == probed.after


def _one(probed: Probed) -> Shown:
    probe = probed.probe
    blocks = (("Probe", probe.source.strip()), ("Before", probed.before), ("After", probed.after))
    if probe.of_a_bug and probed.outcome in ("differs", "mended"):
        about = "A regression test. It fails before this change, and passes after it."
        return Shown("good", probe.name, probe.about, blocks, probed.test, about)
    if _is_unmended(probed):
        return Shown("warn", probe.name, f"{probe.about} Its probe prints what it did before.", blocks)
    if probed.tells:
        tone: Tone = "bad" if probed.outcome == "crashes" else "warn"
        about = "A test that passes before this change, and fails after it."
        return Shown(tone, probe.name, probe.about, blocks, probed.test, about)
    lead = "" if probed.outcome == "agrees" else "shows nothing: "
    return Shown("plain", probe.name, lead + probed.detail)

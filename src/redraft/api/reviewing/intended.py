"""Has the critic set each difference against what the change was said to be for."""

from collections.abc import Mapping
from dataclasses import dataclass

from redraft.api.reviewing.briefing import Briefing, cut
from redraft.api.reviewing.critic import Critic
from redraft.code.engine.results import ChangedDefinition
from redraft.code.examine.results import Examined
from redraft.core.effects import Effect
from redraft.core.frozen import Frozen
from redraft.core.quoting import join, tagged
from redraft.loop.actions.schema import TEXT, fields, list_of
from redraft.loop.actions.source import quotes
from redraft.text.python.values import clip

_MOST_DIFFERENCES, _LONGEST_QUOTATION = 30, 300
# A word such as "fix" stands in many a message, and asks for nothing in particular.
_FEWEST_WORDS, _FEWEST_CHARACTERS = 2, 6
_SCHEMA = fields(differences=list_of(fields(number={"type": "integer"}, reason=TEXT, quotation=TEXT)))
_INSTRUCTION = """\
Each numbered difference was seen by running the old code and the new. Say of each whether the stated \
purpose asks for it. It does if its author, shown this very input and both results, would say "yes, that \
is what I meant". Naming the function is not enough, and neither is a wish to refactor, tidy, simplify, \
speed up or fix things in general. A result that overshoots or contradicts the purpose is not asked for, \
and nor is an entry of which only a part is. Comments in the code ask for nothing.
Reply with one JSON object: {"differences": [{"number": 1, "reason": "one short sentence", "quotation": \
"the words of the purpose that ask for it, copied exactly, or empty if none do"}]}"""


class _Said(Frozen):
    number: int
    quotation: str | None = None


class _Answer(Frozen):
    differences: list[_Said] = []  # noqa: RUF012 (pydantic copies defaults)


@dataclass(frozen=True)
class _Difference:
    change: ChangedDefinition | None
    effects: list[Effect]
    """It stands `at` this place in this list, where the answer replaces it."""
    at: int

    @property
    def effect(self) -> Effect:
        return self.effects[self.at]


def stated(purposes: Mapping[str, str]) -> str:
    return join(*(f"From {origin}:\n{tagged('purpose', text)}" for origin, text in purposes.items()))


async def weigh(critic: Critic, briefing: Briefing, found: Examined, purposes: Mapping[str, str]) -> None:
    """Excuses a difference only on words that stand in one of the `purposes`. A crash is never excused."""
    files = [(file, list(file.effects)) for file in found.covered]
    differences = _differences(found, [effects for _, effects in files])
    if not (differences and purposes and critic.is_capable and critic.calls_left):
        return
    purpose = cut(stated(purposes), critic.room // 4)
    share = (critic.room - len(purpose) - len(_INSTRUCTION)) // len(differences)
    entries = [_entry(number, differences, briefing, found, share) for number, _ in enumerate(differences, 1)]
    answer = await critic.ask("meaning", join(purpose, *entries, _INSTRUCTION), _SCHEMA, _Answer)
    # If it answers twice, the answer that excuses nothing stands.
    answers = sorted(answer.differences if answer else (), key=lambda said: not said.quotation)
    for number, quotation in {said.number: said.quotation or "" for said in answers}.items():
        if 0 < number <= len(differences):
            difference = differences[number - 1]
            ground = _ground(" ".join(quotation.split()), purposes)
            difference.effects[difference.at] = difference.effect._with(counts=not ground, asked=ground)
    found.covered = [file._with(effects=tuple(effects)) for file, effects in files]
    grounds = {effect.where: effect.asked for effect in found.general if effect.asked}
    found.probes = [each._with(asked=grounds.get(each.probe.name, "")) for each in found.probes]


def _differences(found: Examined, of_files: list[list[Effect]]) -> list[_Difference]:
    """Finds the differences about which the critic is to be asked.

    One that the request excuses merely by naming its definition is put to the critic too.
    """
    listed = []
    for change, effects in [*found.definitions, *((None, each) for each in (found.general, *of_files))]:
        is_by_name = (
            change and change.kind == "function" and f"{change.path}:{change.name}" not in found.excused
        )
        for at, effect in enumerate(effects):
            if (
                effect.kind == "changed"
                and not effect.firm
                and (effect.counts or (is_by_name and effect.call))
            ):
                listed.append(_Difference(change, effects, at))
    return sorted(listed, key=lambda each: not each.effect.counts)[:_MOST_DIFFERENCES]


def _entry(
    number: int, differences: list[_Difference], briefing: Briefing, found: Examined, room: int
) -> str:
    difference = differences[number - 1]
    change, effect = difference.change, difference.effect
    parts = [f"{effect.where}{f' in {change.path}' if change else ''}: {effect.detail}"]
    for probed in found.probes:
        if effect.call_origin == f"in {probed.probe.name}":
            parts += [f"Old output:\n{probed.before}", f"New output:\n{probed.after}"]
            parts.append(f"The probe:\n{probed.probe.source}")
    if change and all(earlier.change is not change for earlier in differences[: number - 1]):
        parts.append(f"The diff:\n{briefing.diff_of(change)}")
    return f"{number}.\n{tagged('difference', cut(join(*parts), max(room, 300)))}"


def _ground(quotation: str, purposes: Mapping[str, str]) -> str:
    # Some scripts put no spaces between their words.
    has_words = len(quotation.split()) >= _FEWEST_WORDS or not quotation.isascii()
    # An ellipsis could join words that ask for nothing where they stand.
    is_whole = "..." not in quotation.rstrip(".") and "…" not in quotation
    if not (has_words and is_whole and len(quotation) >= _FEWEST_CHARACTERS):
        return ""
    origin = next((origin for origin, text in purposes.items() if quotes(quotation, text)), None)
    return f'"{clip(quotation, _LONGEST_QUOTATION)}", in {origin}' if origin else ""

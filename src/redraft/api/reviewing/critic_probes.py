"""Has the critic write probes. It gets a second try if the first shows no difference."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress

from redraft.api.reviewing.briefing import Briefing, ChangedPart, cut, fitted, shown
from redraft.api.reviewing.critic import Critic
from redraft.code.examine.probes.given import probe_of
from redraft.code.examine.results import Examined
from redraft.code.examine.sides import NEW, Sides
from redraft.core.errors import UsageError
from redraft.core.frozen import Frozen
from redraft.core.gains import listed
from redraft.core.probes import Probe, Probed
from redraft.core.quoting import bulleted, join, tagged
from redraft.files.secrets.masking import mask
from redraft.loop.actions.schema import TEXT, fields, list_of
from redraft.text.python.values import clip

ExamineWith = Callable[[tuple[Probe, ...], Examined], Awaitable[Examined]]

_MOST_PROBES, _MOST_READ, _MOST_NOTED = 5, 4, 25
_SCHEMA = fields(
    probes=list_of(fields(suspicion=TEXT, source=TEXT, path=TEXT, command=TEXT), _MOST_PROBES),
    read=list_of(TEXT, _MOST_READ),
)
_INSTRUCTION = f"""\
Write up to {_MOST_PROBES} probes of this change. A probe is a few lines that call the code and print what \
they see, with no expected value. Each is run on the old code and on the new, and the two runs are \
compared.
- Work out on which inputs the versions would part, and aim there. Also run every changed line, each \
changed condition both ways and on its boundary: lines that run and agree are cleared.
- Go in as a real caller does, through public names that both versions have, with input that a caller \
could really give. Never copy, mock or read the changed code.
- Print each input with its result, and any state that it leaves. Sort what has no order, and list what is \
lazy. Print no times, addresses or wording of errors.
- A probe that fails on the old code shows nothing. Catch the exceptions that it raises on purpose, and \
print their type. Keep a doubtful step in a probe of its own.
- Write a Python script or, where you need the project's fixtures, a whole file of tests in the project's \
style, with its imports. There is no network.
- Leave "path" and "command" empty for Python. For another language, give the probe a path from the \
project's root, and a shell command with {{}} for that file, or none for JavaScript and TypeScript.
Reply with one JSON object: {{"probes": [{{"suspicion": "what might differ, in a few words", "source": \
"...", "path": "", "command": ""}}], "read": [any "path" or "path:name" whose source you need for a second \
try]}}"""
_AGAIN = (
    "This is your last try. Mend the probes that could not run, reach what is still unreached, and try the "
    "inputs that you have not. Do not repeat a probe that ran. If there is nothing left to try, give none."
)


class _Written(Frozen):
    suspicion: str | None = None
    source: str
    path: str | None = None
    command: str | None = None


class _Answer(Frozen):
    probes: list[_Written]
    read: list[str] | None = None


class CriticProbes:
    """Asks the critic for probes of a change, and has each batch examined."""

    def __init__(self, critic: Critic, sides: Sides, found: Examined, purpose: str) -> None:
        """Takes what was `found` without the critic, and the `purpose` that the change is said to have."""
        self._critic, self._sides, self._found, self._purpose = critic, sides, found, purpose
        self._briefing = Briefing(sides, found)
        self._probes: list[Probe] = []

    async def run(self, examine_with: ExamineWith) -> Examined:
        if not self._briefing.is_worth_probing():
            return self._found
        waiting = self._briefing.subjects()
        # One call is kept for asking whether the differences were meant.
        kept = 1 if self._purpose else 0
        while waiting and self._critic.calls_left > kept:
            room = self._critic.room
            code, rest = fitted(waiting, self._room_for_code(0.65))
            answer = await self._ask(self._prompt(code, waiting[: len(waiting) - len(rest)]), examine_with)
            if answer is None and self._critic.room < room:
                continue
            if answer and not rest and self._critic.calls_left > kept and self._wants_another_try(answer):
                await self._ask(self._second_prompt(waiting, answer), examine_with)
            waiting = rest
        if waiting and not self._critic.error:
            names = listed(subject.name for subject in waiting)
            self._found.remarks.append(f"The critic was not shown {names}. Review less at once, with --path.")
        return self._found

    async def _ask(self, prompt: str, examine_with: ExamineWith) -> _Answer | None:
        answer = await self._critic.ask("critique", prompt, _SCHEMA, _Answer)
        known = len(self._probes)
        for written in answer.probes[: 2 * _MOST_PROBES] if answer else ():
            self._add(written)
        if len(self._probes) > known:
            self._found = await examine_with(tuple(self._probes), self._found)
        return answer

    def _add(self, written: _Written) -> None:
        source = written.source.replace("\r\n", "\n")
        if not source.strip() or any(source == probe.source for probe in self._probes):
            return
        path = written.path or ""
        # A probe in another language must not take the place of one of the project's files.
        is_python = path.endswith(".py") or not path
        with suppress(UsageError):
            name = f"the critic's probe {len(self._probes) + 1}"
            probe = probe_of(name, source, *(() if is_python else (path, written.command or "")))
            if not any(probe.path in tree.entries for tree in self._sides.trees):
                self._probes.append(probe._with(about=clip(" ".join((written.suspicion or "").split()), 200)))

    def _wants_another_try(self, answer: _Answer) -> bool:
        if not (answer.probes or answer.read):
            return False
        effects = self._found.effects
        has_shown = any(each.tells for each in self._own()) and any(effect.is_harm for effect in effects)
        return not has_shown or any(
            each.counts and each.kind == "untested" and each.lines for each in effects
        )

    def _own(self) -> list[Probed]:
        return [each for each in self._found.probes if each.probe in self._probes]

    def _room_for_code(self, share: float) -> int:
        return max(int((self._critic.room - len(_INSTRUCTION)) * share), 500)

    def _prompt(self, code: str, subjects: list[ChangedPart], *more: str) -> str:
        names = {subject.name for subject in subjects}
        return join(
            self._purpose
            and f"What the change is said to be for:\n{cut(self._purpose, self._room_for_code(0.05))}",
            code,
            self._briefing.set_up(self._room_for_code(0.2)),
            cut(
                bulleted("What has been seen so far:", list(self._seen(names))[:_MOST_NOTED]),
                self._room_for_code(0.1),
            ),
            _INSTRUCTION,
            *more,
        )

    def _second_prompt(self, subjects: list[ChangedPart], answer: _Answer) -> str:
        code, _ = fitted(subjects, self._room_for_code(0.65))
        room = max(self._room_for_code(0.8) - len(code), self._room_for_code(0.3))
        wanted = list(dict.fromkeys(answer.read or ()))[:_MOST_READ]
        share = room // 2 // max(len(wanted), 1)
        sources = shown({clip(each, 200): cut(self._briefing.source(each), share) for each in wanted})
        own = self._own()
        outcomes = (cut(_outcome(each), (room - len(sources)) // len(own)) for each in own)
        return self._prompt(code, subjects, *outcomes, sources, _AGAIN)

    def _seen(self, names: set[str]) -> Iterator[str]:
        for change, effects in self._found.definitions:
            if change.name not in names:
                continue
            if change.outcome == "same" and change.agreed:
                yield f"{change.name} gave the same on {change.agreed} inputs, which no one aimed"
            lines = mask(self._sides.trees[NEW].text(change.path) or "").split("\n")
            for effect in effects:
                at = effect.lines[0] if effect.lines and effect.kind == "untested" else 0
                is_quotable = 0 < at <= len(lines) and "the earlier" not in effect.detail
                quoted = f" (line {at} is `{clip(lines[at - 1].strip(), 120)}`)" if is_quotable else ""
                lead = "Unreached" if effect.kind == "untested" else "Known already"
                yield f"{lead}: {effect.detail}{quoted}"
        for file in self._found.listed:
            if file.path in names:
                yield f"Unreached: {file.path}"


def _outcome(probed: Probed) -> str:
    if probed.before == probed.after:
        outputs = tagged("on_both", probed.before or "(nothing)")
    else:
        outputs = "\n".join(
            [tagged("on_the_old_code", probed.before), tagged("on_the_new_code", probed.after)]
        )
    name = probed.probe.name.replace("the critic's", "Your")
    return "\n".join([f"{name}: {probed.detail}.", outputs, tagged("probe", probed.probe.source)])

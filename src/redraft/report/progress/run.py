"""What is shown while a run is under way."""

import re
import time
from types import TracebackType
from typing import TYPE_CHECKING, Self

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment, Segments
from rich.text import Text

from redraft.core import history
from redraft.core.protocols import Event, Step
from redraft.core.record import Run
from redraft.loop.actions import ACTIONS
from redraft.report import formatting
from redraft.report.formatting import duration
from redraft.report.layout import headlines
from redraft.report.layout.checks import single
from redraft.report.layout.version_names import mention, name_of, round_name
from redraft.report.safe import one_line, plain
from redraft.report.terminal.canvas import COLOUR, Hang, emit, encodable, is_styled, say
from redraft.text.plurals import plural

if TYPE_CHECKING:
    from rich.live import Live

# Low, because the embedded model slows down sharply when anything else wants a core.
_FRAME_RATE = 5
_SENTENCES = re.compile(r'"(?:summary|issue|suggestion|claim|reason|justification)"\s*:\s*"((?:[^"\\]|\\.)*)')
_TAIL_LINES = 10
_BEST_LINES = 6
_TAIL_CHARACTERS = 4000


class RunProgress:
    """This listener keeps the current step on the screen, or logs a line a step where it cannot."""

    def __init__(self, console: Console, *, verbose: bool = False) -> None:
        self._console = console
        self._verbose = verbose
        self._live: Live | None = None
        self._started = self._step_started = time.monotonic()
        self._doing = ""
        self._streamed = ""
        self._waiting = ""
        self._run: Run | None = None
        self._structured = False
        self._mid_line = False
        self._first_call = 0
        self._reported: set[int] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stop()

    def __call__(self, event: Event) -> None:
        """Updates the display for one event of a run."""
        self._run = event.run
        if event.kind == "start":
            self._begin(event.run)
        elif event.kind == "step" and event.step:
            self._begin_step(event.run, event.step)
        elif event.kind == "call":
            self._waiting = f"Waiting for {one_line(event.run.calls[-1].model, 60)}"
        elif event.kind == "text":
            self._add_text(event)
        elif event.kind == "update":
            self._end_step(event.run)
        elif event.kind == "done":
            self._stop()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Draws the live display: the best version so far, the current step, and the end of its reply."""
        if not self._doing:
            return
        now = time.monotonic()
        frames = "|/-\\" if options.ascii_only else "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
        clock = f"{duration(now - self._step_started)}, {duration(now - self._started)} in all"
        spinner = frames[int(now * _FRAME_RATE) % len(frames)]
        width, bar = max(options.max_width - 4, 8), encodable(console, "  │ ")
        # A display taller than the screen cannot be redrawn.
        room = max((console.height - 7) // 2, 1)
        if self._run and self._run.best is not None:
            yield Text.assemble(("Best so far: ", "bold"), encodable(console, _best(self._run)))
            lines = _wrapped(console, self._run.text[:_TAIL_CHARACTERS], width, slice(_BEST_LINES + 1))
            most = min(_BEST_LINES, room)
            cut = [Text(encodable(console, "…"), "dim")] if len(lines) > most else []
            yield Hang(Text(bar, "green"), *lines[:most], *cut, repeat=True)
        yield Text.assemble((f"{spinner} ", "cyan"), (self._doing, "bold"), (f"  {clock}", "dim"))
        text = _sentences(self._streamed) if self._structured else self._streamed
        most = min(2 * _TAIL_LINES if self._verbose else _TAIL_LINES, room)
        if lines := _wrapped(console, text, width, slice(-most, None)):
            yield Hang(Text(bar, "dim"), *lines[-most:], repeat=True)
        elif self._waiting:
            yield Text(f"  {self._waiting}", "dim")

    def _begin(self, run: Run) -> None:
        self._started = time.monotonic() - run.seconds
        self._reported = set(_settled(run))
        if run.settings.models:
            emit(self._console, [Hang(Text("Model: ", "dim"), say(formatting.models(run.settings.models)))])

    def _begin_step(self, run: Run, step: Step) -> None:
        """Notes that a step has begun, and logs it or starts the live display."""
        self._first_call, self._step_started, self._streamed = len(run.calls), time.monotonic(), ""
        self._doing, self._structured = _doing(run, step), ACTIONS[step.kind].structured
        self._waiting = headlines.waiting(run)
        if not self._doing:
            return
        if (failures := run.progress.failures) and (fault := run.calls[failures[-1]].fault):
            self._log("!", say(f"Trying again (attempt {len(failures) + 1}): {fault.message}", "yellow", 300))
        elif not is_styled(self._console):
            self._log("", Text(self._doing))
        if is_styled(self._console) and self._live is None:
            # Not before the first step: opening a model may draw download bars of its own.
            from rich.live import Live

            self._live = Live(
                self,
                console=self._console,
                transient=True,
                refresh_per_second=_FRAME_RATE,
                redirect_stdout=False,
            )
            self._live.start()

    def _add_text(self, event: Event) -> None:
        self._streamed = (self._streamed + event.text)[-_TAIL_CHARACTERS:]
        self._waiting = ""
        if self._console.is_terminal and not self._live and not self._structured:
            # Where the screen may not be redrawn, the text is typed out instead.
            self._console.print(
                Segments([Segment(encodable(self._console, plain(event.text)))]), end="", crop=False
            )
            self._mid_line = True

    def _end_line(self) -> None:
        if self._mid_line:
            self._mid_line = False
            self._console.print()

    def _end_step(self, run: Run) -> None:
        """Logs what a step took, if that is wanted, and the fate of each version that is newly settled."""
        doing, self._doing = self._doing, ""
        if doing and self._verbose:
            took = duration(time.monotonic() - self._step_started)
            spent = (f"; tokens: {formatting.tokens(call.usage)}" for call in run.calls[self._first_call :])
            self._log("·", Text(f"{doing} took {took}{''.join(spent)}", "dim"))
        for index in _settled(run):
            if index not in self._reported:
                self._reported.add(index)
                self._log(*_outcome(run, index))
                if index == run.best and self._console.is_terminal and not is_styled(self._console):
                    self._log("", Text(f"Best so far: {_best(run)}"))

    def _log(self, sign: str, line: Text) -> None:
        self._end_line()
        if is_styled(self._console):
            label = Text(f"{sign} ", line.style or "dim")
        else:
            label = Text(f"[{time.monotonic() - self._started:5.1f} s] ")
        emit(self._console, [Hang(label, line)])

    def _stop(self) -> None:
        self._doing = ""
        self._end_line()
        if self._live:
            self._live.stop()
            self._live = None
            self._console.print()


def _wrapped(console: Console, text: str, width: int, part: slice) -> list[Text]:
    """Wraps to a width the given part of a text's lines."""
    lines = encodable(console, plain(text)).strip("\n").rstrip().splitlines()[part]
    return [piece for line in lines for piece in Text(line).wrap(console, width)]


def _best(run: Run) -> str:
    """Names the best version so far, and says how to stop and take it."""
    best = history.incumbent(run)
    progress = single(best.findings).progress
    facts = (mention(run, run.best or 0), progress and f"{progress} required checks")
    return f"{', '.join(filter(None, facts))}. Ctrl-C stops and gives you this."


def _sentences(partial_json: str) -> str:
    """Picks out the prose in a structured reply that is still arriving."""
    return "\n".join(_SENTENCES.findall(partial_json)).replace('\\"', '"').replace("\\n", " ")


def _doing(run: Run, step: Step) -> str:
    """Words what a step is doing, or returns nothing for bookkeeping, which takes no time."""
    doing = ACTIONS[step.kind].label(run)
    if not doing or not step.round:
        return doing
    return f"{round_name(run, step.round, step.passage)}: {doing.lower()}"


def _settled(run: Run) -> list[int]:
    """Lists the versions whose fate is known: the draft once checked, and the others once decided."""
    return [i for i, version in enumerate(run.versions) if (version.decision if i else version.checked)]


def _outcome(run: Run, index: int) -> tuple[str, Text]:
    """Returns the sign and the line that log what became of a version."""
    version = run.versions[index]
    if not index:
        return "·", Text(f"Draft: {plural(version.words, 'word')}, {single(version.findings).passing()}")
    head = headlines.of_version(version)
    return head.sign, Text(
        f"{name_of(run, index)}: {head.title.lower().replace(':', ',')}", COLOUR[head.tone]
    )

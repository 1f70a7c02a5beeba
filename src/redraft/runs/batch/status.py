"""How far a batch has come."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from redraft.core.calls import Usage, total
from redraft.runs.batch.result_formats import ResultSummary


@dataclass
class BatchStatus:
    """Counts results, those of earlier runs of the command included."""

    tell: Callable[[str], None]
    """This takes whatever the user should know now."""
    no_sandbox: Callable[[str], None] = lambda _: None
    """This is told, before a task's first call, why its code cannot be run. UsageError ends the batch."""
    started: float = field(default_factory=time.monotonic)
    total: int = 0
    earlier: int = 0
    done: int = 0
    verdicts: Counter[str] = field(default_factory=Counter)
    shows_verdicts: bool = True
    failing: int = 0
    """This counts the results that miss a required check."""
    errors: int = 0
    unfinished: int = 0
    bad_input: bool = False
    """Some task turned out to be unusable only once it was started."""
    usage: Usage = field(default_factory=lambda: total(()))
    """This counts only what this run of the command has used."""
    spent_earlier: float = 0.0
    slowed_to: int | None = None
    """These are the calls allowed at once, while rate limits hold that below `--jobs`."""
    out_of_budget: bool = False
    interrupted: bool = False
    notices: list[str] = field(default_factory=list)
    """This is what was told about the batch as a whole."""
    models: str = ""

    @property
    def left(self) -> int:
        return self.total - self.done + self.unfinished

    def count(self, entry: ResultSummary, *, earlier: bool = False) -> None:
        """Adds one result to the totals. `earlier` says that it is from an earlier run of the command."""
        self.done += 1
        self.earlier += earlier
        self.unfinished += not entry.finished
        self.errors += entry.failed
        if entry.verdict and entry.finished and not entry.failed:
            self.verdicts[entry.verdict] += 1
            self.failing += not entry.passed

    def pay(self, usage: Usage) -> None:
        self.usage = total((self.usage, usage)) if self.usage.calls else total((usage,))

    def notice(self, *messages: str) -> None:
        """Tells the user each of these messages, unless it was told already."""
        for message in messages:
            if message not in self.notices:
                self.notices.append(message)
                self.tell(message)

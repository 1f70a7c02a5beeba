"""A first run's progress on stderr: bars on a terminal, and otherwise a line for each fifth."""

import sys
from typing import Any

from rich.console import Console
from rich.filesize import decimal
from rich.progress import Progress, TaskID


class Display:
    def __init__(self) -> None:
        self._bars: Progress | None = None
        self._task = TaskID(0)
        self._shown: tuple[str, int] | None = None

    def show(self, message: dict[str, Any]) -> None:
        if "note" in message:
            self.close()
            print(message["note"], file=sys.stderr, flush=True)
        elif sys.stderr.isatty():
            self._draw(**message)
        else:
            self._print(**message)

    def close(self) -> None:
        if self._bars:
            self._bars.stop()
            self._bars = None

    def _draw(self, task: str, done: int, total: int) -> None:
        """Moves the progress bar, starting it if need be."""
        if self._bars is None:
            self._bars = Progress(console=Console(stderr=True), redirect_stdout=False)
            self._task = self._bars.add_task(task, total=total)
            self._bars.start()
        self._bars.update(self._task, completed=done)

    def _print(self, task: str, done: int, total: int) -> None:
        """Prints a line of progress each time that another fifth is done."""
        percent = 20 * (5 * done // max(total, 1))
        if percent and (task, percent) != self._shown:
            self._shown = (task, percent)
            print(f"{task}: {percent}% of {decimal(total)}", file=sys.stderr, flush=True)

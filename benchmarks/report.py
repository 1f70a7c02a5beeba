"""Prints each figure beside its target, and turns a miss into exit status 1."""

import sys
from typing import NoReturn


class Figures:
    def __init__(self) -> None:
        self._missed = False

    def note(self, name: str, value: object) -> None:
        print(f"{name}: {value}", flush=True)

    def at_most(self, name: str, value: float, target: float, unit: str = "") -> None:
        self._show(name, value, unit, f"at most {target:g}{unit}", value <= target)

    def at_least(self, name: str, value: float, target: float, unit: str = "") -> None:
        self._show(name, value, unit, f"at least {target:g}{unit}", value >= target)

    def finish(self) -> NoReturn:
        sys.exit(int(self._missed))

    def _show(self, name: str, value: float, unit: str, target: str, met: bool) -> None:
        self._missed |= not met
        print(f"{name}: {value:.4g}{unit} (target {target}: {'met' if met else 'MISSED'})", flush=True)

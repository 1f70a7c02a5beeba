"""How long each view takes over two 20,000-word versions. Run: python -m benchmarks.render"""

import io
import random
import time
from collections.abc import Callable

from rich.console import Console

from benchmarks.report import Figures
from redraft.core.evidence import Decision
from redraft.core.record import Run
from redraft.report.html import page
from redraft.report.layout.run import run_receipt
from redraft.report.markdown import markdown
from redraft.report.terminal import print_receipt
from tests.report.samples import revision, run_of, version

WORDS = 20_000
TARGET_SECONDS = 2.0


def _prose(seed: int, vocabulary: list[str], paragraph: int = 80) -> str:
    words = random.Random(seed).choices(vocabulary, k=WORDS)
    return "\n\n".join(" ".join(words[i : i + paragraph]) + "." for i in range(0, WORDS, paragraph))


def _code(name: str) -> str:
    return "".join(f"{name}{i} = {name}{i // 2} + {i}\n" for i in range(WORDS // 5))


def _pairs() -> dict[str, tuple[str, str, str | None]]:
    ours, theirs = ([f"{stem}{n}" for n in range(3000)] for stem in ("old", "new"))
    draft = _prose(1, ours)
    edited = " ".join("edited" if i % 25 == 0 else word for i, word in enumerate(draft.split(" ")))
    return {
        "one word in 25 changed": (draft, edited, None),
        "nothing shared": (draft, _prose(2, theirs), None),
        "nothing shared, one paragraph": (_prose(1, ours, WORDS), _prose(2, theirs, WORDS), None),
        "two words repeated": (_prose(1, ["tick", "tock"]), _prose(2, ["tick", "tock"]), None),
        "code, nothing shared": (_code("old"), _code("new"), "python"),
    }


def _terminal(run: Run, *, verbose: bool) -> None:
    print_receipt(
        Console(file=io.StringIO(), force_terminal=True, width=100), run_receipt(run, brief=not verbose)
    )


VIEWS: dict[str, Callable[[Run], object]] = {
    "HTML": lambda run: page(run_receipt(run)),
    "Markdown": lambda run: markdown(run_receipt(run)),
    "terminal": lambda run: _terminal(run, verbose=False),
    "terminal, verbose": lambda run: _terminal(run, verbose=True),
}


def main() -> None:
    figures = Figures()
    kept = Decision(verdict="unproven", reason="It is the edit that was asked for.", kept=True)
    for case, (before, after, language) in _pairs().items():
        run = run_of(version(before), revision(after, decision=kept), language=language)
        for name, view in VIEWS.items():
            started, worked = time.perf_counter(), time.process_time()
            view(run)
            seconds, busy = time.perf_counter() - started, time.process_time() - worked
            figures.at_most(f"{case}: {name} (CPU {busy:.2f} s)", seconds, TARGET_SECONDS, " s")
    figures.finish()


if __name__ == "__main__":
    main()

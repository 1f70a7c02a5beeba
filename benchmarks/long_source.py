"""Time and memory of checking a summary against long sources: python -m benchmarks.long_source"""

import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import redraft
from benchmarks.report import Figures

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


def prose(words: int, seed: int) -> str:
    """Made-up reporting, denser in numbers, dates, names and quotations than the real thing."""
    rng = random.Random(seed)

    def word() -> str:
        return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 3)))

    def paragraph() -> str:
        return (
            f"On {rng.randint(1, 28)} March {rng.randint(1950, 2030)}, {word().title()} {word().title()} "
            f"said that the {word()} of the {word()} had cost £{rng.randint(1, 9999):,} in three years. "
            f"{word().title()} was told it was “a {word()} for the {word()}”, and that {rng.randint(1, 99)}% "
            f"of the {word()} would be moved to a {word()} with the rest of their {word()} by then."
        )

    return "\n\n".join(paragraph() for _ in range(words // len(paragraph().split()) + 1))


def first_check(source_words: int) -> tuple[float, float]:
    """Processor time and peak megabytes of a new process's first check, with its late imports."""
    summary, source = prose(500, seed=1), prose(source_words, seed=2)
    check = redraft.check
    start = time.process_time()
    findings = check(summary, source=source, recipe="summary").findings
    seconds = time.process_time() - start
    if not any(finding.check == "grounding" and finding.value for finding in findings):
        raise SystemExit("The summary's invented items were not found, so the timing means nothing.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        short, _ = min(pool.map(first_check, [100_000] * 3))
        long, peak = min(pool.map(first_check, [1_000_000] * 2))
    figures = Figures()
    figures.at_most("500 words against 100,000", short, 1, " s")
    figures.at_most("time for ten times the source", long / short, 12, "x")
    figures.at_most("peak memory for 1,000,000 words", peak, 500, " MB")
    figures.finish()


if __name__ == "__main__":
    main()

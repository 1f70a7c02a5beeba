"""Whether prompt lookup, or several drafts in one batch, makes the embedded engine write faster.

python -m benchmarks.local_decoding [MODEL]

Each way of decoding has an engine of its own. They take turns, and only the CPU time of writing is counted.
"""

import asyncio
import inspect
import os
import sys
import time
from collections.abc import Callable

import httpx2
import xllamacpp

from benchmarks.reflection import constraints
from benchmarks.report import Figures
from redraft.models.local import LocalModel
from redraft.models.local.server import parameters

NOTICE = (
    "The library closes at six on Friday while the heating is repaired. Books that are due that day may be "
    "returned on Monday without a fine. The reading room on the second floor stay open until noon, and "
    "the children's hour moves to the town hall. Please ask at the front desk if you needs help."
)
PROMPTS = {
    "a revision of code": "Rename `filled` to `used`. Reply with the code alone.\n\n```python\n"
    f"{inspect.getsource(constraints._paragraphs)}\n{inspect.getsource(constraints._related)}```",
    "a light edit": f"Fix only the grammar. Reply with the text alone.\n\n{NOTICE}",
    "a rewrite": f"Make this warmer. Reply with the text alone.\n\n{NOTICE}",
    "a draft of code": "Write a Python function that merges two sorted lists. Reply with the code alone.",
}
LOOKUPS = {"no lookup": None, "3 after 3": (3, 3), "7 after 6": (6, 7)}
TOKENS, BATCH = 72, 4

Write = Callable[..., float]


def engine(path: str, lookup: tuple[int, int] | None, slots: int = 1) -> Write:
    """Gives a function that answers a prompt, and returns the tokens written in a second of CPU time."""
    params = parameters(path, 512 * slots, "key")
    kinds = xllamacpp.common_speculative_type
    params.n_parallel, params.speculative.types = slots, [kinds.COMMON_SPECULATIVE_TYPE_NONE]
    if lookup:
        params.speculative.types = [kinds.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
        params.speculative.ngram_simple.size_n, params.speculative.ngram_simple.size_m = lookup
    server = xllamacpp.Server(params)

    def write(prompt: str, **options: object) -> float:
        def ask(**more: object) -> httpx2.Response:
            body = {
                "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": prompt}],
                "chat_template_kwargs": {"enable_thinking": False},
                "temperature": 0,
                **more,
            }
            url, key = f"{server.listening_address}/v1/chat/completions", {"Authorization": "Bearer key"}
            return httpx2.post(url, json=body, headers=key, timeout=None, trust_env=False, verify=False)

        ask(max_tokens=1)
        started = time.process_time()
        answer = ask(**{"max_tokens": TOKENS, **options}).raise_for_status().json()
        written = answer["usage"]["completion_tokens"] * len(answer["choices"])
        return float(written / (time.process_time() - started))

    return write


def main() -> None:
    figures, path = Figures(), str(asyncio.run(LocalModel(*sys.argv[1:]).file()))
    engines = {name: engine(path, lookup) for name, lookup in LOOKUPS.items()}
    for kind, prompt in PROMPTS.items():
        rates = (f"{write(prompt):.1f} with {name}" for name, write in engines.items())
        figures.note(f"{kind}, tokens a second", ", ".join(rates))
    batched = engine(path, None, BATCH)
    for count in (1, 2, BATCH):
        rate = batched(PROMPTS["a draft of code"], n=count, temperature=0.8, max_tokens=24, ignore_eos=True)
        figures.note(f"a batch of {count}, tokens a second", f"{rate:.1f}")
    os._exit(0)  # The engines' threads have no way to stop.


if __name__ == "__main__":
    main()

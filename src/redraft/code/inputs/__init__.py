"""Makes the inputs that a function or class is tried on.

`parameters` gives each parameter its likely shapes: from its annotation (`declared`), from callers, or from
its use (`usage`, `guesses`), and never from its name. `calls` tries those to see which fit, `domain` says
which values are fair, and `first_cases` and `variants` write the cases that the fuzzer starts from.
"""

"""How much the server takes on."""

MOST_RUNS = 128
MOST_BODY_BYTES = 2_000_000
BODY_SECONDS = 30.0
MOST_CODE = 200_000
"""Characters in a code run's request, draft and tests. No other thread runs while Python compiles them."""
MOST_ITEMS = 100
"""Sources, test files or rules in one request."""
MOST_REPEATS = 100_000
"""The counts in a `regex=` rule, multiplied."""
MOST_VARIABLES = 20
"""Times that one prompt may insert a variable."""
KEEP_ALIVE_SECONDS = 2.0
LISTED_RUNS = 200
UNSAVED_RUNS = 50
"""Runs that the journal lacks and that are kept in memory, so that they can be followed up."""

"""How much the server takes on."""

MOST_RUNS = 128
MOST_BODY_BYTES = 2_000_000
BODY_SECONDS = 30.0
MOST_CODE = 200_000
"""This limits the characters of a code run, since no other thread runs while Python compiles them."""
MOST_ITEMS = 100
"""This limits the sources, the test files or the rules in one request."""
MOST_REPEATS = 100_000
"""This limits the product of the counts in a `regex=` rule."""
MOST_VARIABLES = 20
"""This limits how often one prompt may insert a variable."""
KEEP_ALIVE_SECONDS = 2.0
LISTED_RUNS = 200
UNSAVED_RUNS = 50
"""So many runs that the journal lacks are kept in memory, so that they can be followed up."""

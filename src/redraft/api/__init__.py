"""The public functions: `run`, `check`, `compare`, `review`, and what can be done with a result."""

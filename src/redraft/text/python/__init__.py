"""All that knows the syntax of Python."""

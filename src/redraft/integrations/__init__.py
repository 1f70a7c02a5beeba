"""redraft inside other frameworks."""

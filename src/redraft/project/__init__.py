"""A user's project as files: where it lies, a copy of it with changes in place, and edits to its files."""

"""Puts a task's checks together: the built-in ones, the user's own, and a schema."""

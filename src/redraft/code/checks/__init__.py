"""Holds the checks for code: its syntax, what a run of it shows, and the project's own test commands."""

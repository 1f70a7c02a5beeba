"""Holds all that knows the syntax of Python."""

"""Runs many tasks at once, here or on a Ray cluster."""

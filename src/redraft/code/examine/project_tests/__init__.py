"""Chooses, runs and judges the project's own tests for one change."""

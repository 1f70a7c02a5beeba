"""Compares strategies, recipes and judges on the same tasks."""

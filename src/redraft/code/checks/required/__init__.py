"""Checks that a version has the signatures that were asked for, and keeps its public names."""

"""Holds the one driver of tests, whoever wrote them and whichever runner they need."""

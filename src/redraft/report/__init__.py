"""Receipts: what a run, a check or a review found, for a terminal, Markdown or a page."""

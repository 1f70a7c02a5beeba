"""Receipts: what a run, a check, a comparison, a review or an evaluation found.

`layout` turns a record into a tree of `blocks`, and decides all that is said and in what order. `terminal`,
`markdown` and `html` each draw any such tree, and know nothing of the records.
"""

"""Lays out each kind of record once, as a tree of blocks that any format can draw."""

"""Probes: reading them, running them on a tree, comparing what they print, and making tests of them."""

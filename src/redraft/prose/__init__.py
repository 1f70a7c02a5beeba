"""Gathers the evidence about prose: its facts, its meaning, its protected parts, and whether it
is an answer.
"""

"""Finds the parts of a text. `parse` does so once, and counts, passages and protected parts
read its answer.
"""

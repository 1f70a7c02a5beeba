"""Reads the structure of prose and of Python source. Nothing here runs code, reads a file or
gives a verdict.
"""

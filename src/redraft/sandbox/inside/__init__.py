"""Holds what runs in the servers and their children. It needs only the standard library of CPython 3.9.

It is loaded under another name (see `launch`), so its imports are relative.
"""

"""What runs in the servers and their children: CPython 3.9 and the standard library, nothing more.

It is loaded under another name (see `launch`), so its imports are relative.
"""

"""Code that runs inside the sandbox, next to the version: standard library only, Python 3.9 and later.

It reports what happened and judges nothing, for the expected values never enter the sandbox.
"""

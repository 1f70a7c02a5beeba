"""Holds the harness that runs tests in the sandbox. It needs only CPython 3.9 and the project's runner.

`driver.Driver` writes its orders, and `records.Record` describes what it sends back.
"""

"""The harness that runs the user's tests in the sandbox: CPython 3.9, the standard library and pytest.

`runner.Runner` writes its orders, and `results.Record` describes what it sends back.
"""

"""The examination of code: tests, inputs, watching and speed."""

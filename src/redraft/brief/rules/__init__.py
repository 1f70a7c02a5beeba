"""The rules that a text can be held to, whether typed after `--require` or read from a request."""

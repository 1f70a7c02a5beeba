"""Shows source files to a model in parts, and applies the edits that it sends back."""

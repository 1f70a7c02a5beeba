"""What became of a text's sentences in an edit, and whether they still say the same."""

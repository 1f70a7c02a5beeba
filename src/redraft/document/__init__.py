"""The parts of a text: its counts, sentences and passages."""

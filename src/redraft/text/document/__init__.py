"""The parts of a text. `parse` finds them once; counts, passages and protected parts read its answer."""

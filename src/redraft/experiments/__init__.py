"""Many tasks at once: batches, and the comparison of strategies, recipes and models."""

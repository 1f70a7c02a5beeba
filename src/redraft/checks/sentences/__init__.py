"""Which sentences of one version became which of another, for every check that compares the two."""

"""Everything around a run: setting it up, the journal, batches, evaluation and tracing."""

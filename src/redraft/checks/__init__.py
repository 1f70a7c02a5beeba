"""The evidence: one module a kind. `registry.Checks` puts together those that a task needs."""

"""The evidence: one module a kind. `checks.all.Checks` puts together those that a task needs."""

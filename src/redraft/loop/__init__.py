"""The reflection loop: which step comes next, and how each kind of step is taken."""

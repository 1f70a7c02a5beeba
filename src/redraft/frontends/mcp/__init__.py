"""`redraft mcp`: the tools `run`, `check`, `compare` and `review`, for an agent."""

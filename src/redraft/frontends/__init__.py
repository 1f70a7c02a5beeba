"""The ways in: the command line, the server and MCP. They hold no logic of their own."""

"""`redraft serve`: an OpenAI-compatible API and one page, over the same loop as the command line."""

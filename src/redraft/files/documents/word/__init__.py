"""Word files: read, written anew, or given tracked changes."""

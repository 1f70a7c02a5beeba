"""The user's files: snapshots of a project, git, what is secret, and writing results."""

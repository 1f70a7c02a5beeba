"""Snapshots of a project: taken from git or the disk, searched for imports, and copied out to run."""

"""Thin layers over the one loop, for other tools. Each needs its own extra."""

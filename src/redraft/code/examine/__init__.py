"""Holds the one examination of code. `check`, `compare`, `review` and the loop all call `examine`."""

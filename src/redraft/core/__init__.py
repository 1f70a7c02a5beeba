"""The record, the gate and the loop. Nothing here prints, or touches HTTP, SQL or files."""

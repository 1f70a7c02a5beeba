"""The user's files: choosing them, and writing them."""

"""Which files and values are secret, and how they are kept out of prompts, receipts and records."""

"""Which of an examination's findings count."""

def shipping(cents: int) -> int:
    return 0 if cents > 5000 else 499

def shipping(cents: int) -> int:
    if cents >= 5000:
        return 0
    return 499

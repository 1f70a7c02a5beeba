"""A change that no search reaches, since only one code opens its branch."""

FEES = """import hashlib


def fee(code: str, cents: int) -> int:
    if hashlib.sha256(code.encode()).hexdigest().startswith("2cf24dba"):
        return cents // 2
    return cents
"""
SOUND = FEES.replace("// 2", ">> 1")
BUGGY = FEES.replace("cents // 2", "(cents + 1) // 2")
PROBE = "from fees import fee\n\nfor cents in (0, 100, 99):\n    print(cents, fee('hello', cents))\n"

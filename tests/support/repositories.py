"""Small git repositories, in the test's own folder."""

from pathlib import Path

from tests.support.projects import git, write

CART = """def shipping(cents: int) -> int:
    if cents >= 5000:
        return 0
    return 499
"""
BUGGY = CART.replace(">=", ">")
TIDIED = "def shipping(cents: int) -> int:\n    return 0 if cents >= 5000 else 499\n"
TESTS = """from shop.cart import shipping


def test_small():
    assert shipping(100) == 499


def test_large():
    assert shipping(9000) == 0
"""
SHOP = {"src/shop/__init__.py": "", "src/shop/cart.py": CART, "tests/test_cart.py": TESTS}
WHO = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")


def commit(files=None, root="."):
    write(files or {}, root)
    if not Path(root, ".git").exists():
        git("init", "--initial-branch=main", cwd=root)
    git("add", "--all", cwd=root)
    git(*WHO, "commit", "--allow-empty", "--message", "A change", cwd=root)


def changed(before, after):
    """`before` is committed, and `after` laid over it. None removes a file."""
    commit(before)
    write({name: text for name, text in after.items() if text is not None})
    for name in (name for name, text in after.items() if text is None):
        Path(name).unlink()

"""Spares a watched test the hashing of Django's passwords, which is slow on purpose.

Nothing can know what a hash with a newly drawn salt should be, so a quick one serves as well. Any other
salt, such as that of a stored password, gets the real hash. So does every test that is run again unwatched.
"""

from __future__ import annotations

from functools import wraps
from typing import Any

from .import_hooks import after_import


def install() -> None:
    """Speeds up Django's password hashers as soon as they are imported."""
    after_import("django.contrib.auth.hashers", _hurry)


def _hurry(hashers: Any) -> None:
    """Makes Django's PBKDF2 use one round for each salt that was drawn in this process."""
    draw, stretch = hashers.BasePasswordHasher.salt, hashers.pbkdf2
    drawn = set()

    @wraps(draw)
    def salt(hasher: Any) -> Any:
        found = draw(hasher)
        drawn.add(found)
        return found

    @wraps(stretch)
    def pbkdf2(password: Any, salt: Any, iterations: Any, *rest: Any, **named: Any) -> Any:
        if salt in drawn and isinstance(iterations, int) and iterations > 0:
            return stretch(password, f"{salt}${iterations}", 1, *rest, **named)
        return stretch(password, salt, iterations, *rest, **named)

    hashers.BasePasswordHasher.salt, hashers.pbkdf2 = salt, pbkdf2

"""What a model can do, as data. Its window says nothing of that."""

from collections.abc import Iterable

from redraft.core.frozen import Frozen


class Profile(Frozen):
    small: bool = False
    """Its calls are slow and its opinions weak, and it mostly copies a text that it is shown."""
    adds_note: bool = False
    """It explains its prose in a turn of its own, so the prompt need not ask for that."""
    odds: bool = False
    """Its engine gives the odds of a token, so a choice can be asked for as one."""
    uncritical: bool = False
    """It approves of any work of its own that passes the checks, so it is not asked."""
    plans: bool = False
    """Its next try at code that failed is more often right if it writes a plan first."""


def profile_of(model: object) -> Profile:
    """Returns a model's profile, or the default for a user's own model object that has none."""
    profile = getattr(model, "profile", None)
    return profile if isinstance(profile, Profile) else Profile()


def weakest(profiles: Iterable[Profile]) -> Profile:
    """Returns the profile that a run with several models must be planned for: a small one, if any is."""
    return max(profiles, key=lambda profile: profile.small, default=Profile())

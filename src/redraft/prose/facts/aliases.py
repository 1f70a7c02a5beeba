"""Lists the names that mean the same thing, and the capitalised words that name nothing."""

import re
from functools import cache

from redraft.prose.facts.dates import MONTHS
from redraft.text.document.vocabulary import vocabulary

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

NOT_NAMES = vocabulary(
    "i ok okay mr mrs ms miss mx dr prof professor sir madam dear hi hello regards sincerely wishes thanks "
    "team everyone all ps re fyi asap tl tldr faq faqs eta tbd tv pdf url id ai it hr ceo cfo cto kpi kpis "
    "am pm inc ltd co corp plc llc jr sr st internet web god"
)

# "Heathrow Airport" says no more than "Heathrow".
KINDS_OF_PLACE = vocabulary(
    "city county town borough district state province region island islands river lake mount valley airport "
    "station university college school hospital museum council police court department ministry office "
    "government parliament party company corporation group club fc"
)

_SAME = (
    "uk|united kingdom|britain|great britain|british|briton|gb",
    "us|usa|united states|america|american",
    *("eu|european union", "un|united nations", "uae|united arab emirates|emirati"),
    *("netherlands|holland|dutch", "france|french", "spain|spanish|spaniard", "wales|welsh"),
    *("ireland|irish", "scotland|scottish|scots|scot", "england|english", "denmark|danish|dane"),
    *("sweden|swedish|swede", "finland|finnish|finn", "poland|polish", "norway|norwegian"),
    *("switzerland|swiss", "greece|greek", "turkey|turkiye|turkish", "portugal|portuguese"),
    *("germany|german", "belgium|belgian", "thailand|thai", "philippines|philippine|filipino"),
    *("afghanistan|afghan", "peru|peruvian", "cyprus|cypriot", "czechia|czech", "kyiv|kiev"),
    *("conservative|tory|tories", "democrat|democratic|dem", "republican|gop", "covid|coronavirus"),
    *("q1|first quarter", "q2|second quarter", "q3|third quarter", "q4|fourth quarter"),
    *("h1|first half", "h2|second half", "september|sept", "tuesday|tues", "thursday|thurs"),
    *(f"{name}|{name[:3]}" for name in MONTHS),
    *(f"{name}|{name[:3]}" for name in WEEKDAYS),
)
_PLACE_ENDINGS = ("", "a", "e", "o", "y", "ia")
_PEOPLE_ENDINGS = ("n", "an", "ian", "ean", "ese", "i", "ish", "ic", "er")


def variants(word: str) -> set[str]:
    """Returns other spellings of a lower-case name: its plural, its people or place, its abbreviation."""
    singular = word.removesuffix("s") if len(word) > 3 else word
    found = {word, singular, word + "s", re.sub(r"(?<=[aou])e", "", word) if len(word) > 5 else word}
    return found.union(_aliases().get(word, ()), _aliases().get(singular, ()))


def peoples_and_places(word: str) -> set[str]:
    """Guesses a place's people or a people's place: "italian" for "italy", and the reverse.

    Most of the guesses are not words, so they serve only for a look-up.
    """
    found = set()
    for ours, theirs in ((_PLACE_ENDINGS, _PEOPLE_ENDINGS), (_PEOPLE_ENDINGS, _PLACE_ENDINGS)):
        for form in (word, word.removesuffix("s")):
            roots = [form.removesuffix(ending) for ending in ours if form.endswith(ending)]
            found |= {root + ending for root in roots if len(root) >= 4 for ending in theirs}
    return found | {guess + "s" for guess in found}


@cache
def _aliases() -> dict[str, list[str]]:
    """Maps each name in the table of synonyms to all the names of its group."""
    table: dict[str, list[str]] = {}
    for group in _SAME:
        for name in group.split("|"):
            table.setdefault(name, []).extend(group.split("|"))
    return table

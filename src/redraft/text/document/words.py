"""Gives words in the form in which two texts are compared."""

from redraft.text.document.counting import split_words
from redraft.text.document.vocabulary import vocabulary

FUNCTION_WORDS = vocabulary(
    "a about above according across after again against all almost along already also although always am "
    "among an and another any are around as at be because been before being below between both but by can "
    "could despite did do does down during each either even ever every few finally for from further had has "
    "have he her here hers him his how however i if in instead into is it its just last less like many may "
    "me meanwhile might more moreover most much must my near neither never next no nor not now of off often "
    "on once one only onto or other others our out over overall own per please rather s said same says "
    "several shall she should since so some still such t than that the their them then there therefore "
    "these they this those though through thus to today together too toward towards under unless until up "
    "upon us very via was we were what when where whether which while who whom whose why will with within "
    "without would yes yet you your ve ll didn doesn isn aren wasn weren hasn couldn shouldn wouldn"
)


def straight(text: str) -> str:
    """Returns the text in lower case, with straight apostrophes."""
    return text.lower().replace("’", "'")


def plain_words(text: str) -> list[str]:
    """Returns the words that a writer would count, in lower case and without trailing punctuation."""
    return [word.rstrip(".,;:!?\"'”)]*_") for word in split_words(straight(text))]

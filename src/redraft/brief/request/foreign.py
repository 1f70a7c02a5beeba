"""The little that can be told of a request in any language: that it is not English, and its numbers."""

import re
import unicodedata

from redraft.brief.request.rule_readers.numbers import NUMBER, value_of
from redraft.text.document.han_numerals import find_han_numerals
from redraft.text.document.language import rules_out_english
from redraft.text.document.vocabulary import bare_words, letter_runs, vocabulary
from redraft.text.document.words import FUNCTION_WORDS

# German, French, Spanish, Italian, Portuguese, Dutch, Swedish, Polish, Turkish and Russian.
# text2num lacks the last four, and must be told the language: tried in each, it reads "once" as 11.
_NUMBER_WORDS = {
    1: "ein eine einem einen einer un une uno una um uma een één en ett jeden jednym jedno bir "
    "один одним одном",
    2: "zwei deux dos due dois duas twee två dwa dwie dwóch iki два две двух двумя",
    3: "drei trois tres tre três drie trzy trzech üç три трёх трех тремя",
    4: "vier quatre cuatro quattro quatro fyra cztery czterech dört четыре четырёх четырех",
    5: "fünf cinq cinco cinque vijf fem pięć pięciu beş пять пяти",
    6: "sechs seis sei zes sześć sześciu altı шесть шести",
    7: "sieben sept siete sette sete zeven sju siedem siedmiu yedi семь семи",
    8: "acht huit ocho otto oito åtta osiem ośmiu sekiz восемь восьми",
    9: "neun neuf nueve nove negen nio dziewięć dokuz девять девяти",
    10: "zehn dix diez dieci dez tien tio dziesięć dziesięciu десять десяти",
    50: "fünfzig cinquante cincuenta cinquanta cinquenta vijftig femtio pięćdziesiąt elli пятьдесят",
    100: "hundert cent cien cento cem honderd hundra sto stu yüz сто ста",
}
_VALUES = {word: value for value, words in _NUMBER_WORDS.items() for word in words.split()}
_COMMON = vocabulary(
    "der die das den dem und mit für nicht im zu von le la les des du et pour avec sur dans el los las y con "
    "para por sobre que il di che del della em com os het van voor och om att na nie się ve ile de yang dan"
) | frozenset(_VALUES)
_ENGLISH = FUNCTION_WORDS - vocabulary("a an in no do me on so as per i s t was") | {"write", "words"}


def is_foreign(text: str) -> bool:
    """Says whether a statement has more signs of another language than of English, and the detector agrees.

    The detector cannot decide alone on so few words: it takes "No commas." for Spanish.
    """
    words = letter_runs(text)
    # An accent in a name says nothing of the sentence.
    foreign = sum(word.lower() in _COMMON or not (word.isascii() or word.istitle()) for word in words)
    english = sum(word.lower() in _ENGLISH for word in words)
    return foreign > english and 5 * foreign >= len(words) and rules_out_english(text)


def numbers_in(text: str) -> set[int]:
    """Collects the numbers in a text, whether in digits, in Chinese numerals or in common number words."""
    text = unicodedata.normalize("NFKC", text).lower()
    digits = re.findall(r"\d{1,3}(?:[.,' ]\d{3})+(?!\d)|\d+", text)
    numbers = {int("".join(filter(str.isdecimal, number))) for number in digits if len(number) < 12}
    numbers |= {value_of(number) for number in re.findall(rf"\b(?!\d){NUMBER}\b", text)}
    numbers |= {_VALUES[word] for word in bare_words(text) if word in _VALUES}
    return numbers | {int(value) for _, value in find_han_numerals(text) if value == int(value)}

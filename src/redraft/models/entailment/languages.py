"""Which languages the entailment model reads. In any other, it finds that similar texts agree."""

from redraft.text.document.language import likeliest_languages
from redraft.text.document.vocabulary import vocabulary

_TUNED_ON = "ar bg bn de el en es fa fr he hi id it ja ko mr nl pl ps pt ru sv sw ta th tr uk ur vi zh"
# It told a paraphrase from a reversal in one trial of each of these, though it was not tuned on them.
_TRIED = "ca cs da fi hr hu no ro sk"
# The detector gives these names to some text in the languages above.
_CLOSE_TO_THOSE = "arz bs gl ms nn sh sr wuu yue"
_READ = vocabulary(f"{_TUNED_ON} {_TRIED} {_CLOSE_TO_THOSE}")
_SAMPLE = 3000
# Names and figures are in no language, but so many words in lower case must be in one.
_RUNNING_WORDS = 5


def is_legible(text: str, *, around: str) -> bool:
    """Says whether the model reads the text's language. If that is unclear, the text `around` it decides."""
    for sample in (text[:_SAMPLE], around[:_SAMPLE]):
        if languages := likeliest_languages(sample):
            return not _READ.isdisjoint(languages)
    return sum(word.isalpha() and not word.istitle() for word in text[:_SAMPLE].split()) < _RUNNING_WORDS

"""What the search needs to know about a piece, worked out from the text that it adds."""

import re
from typing import NamedTuple

from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.language.word_lists import offensive_words
from conceptweave.language.words import STOPS, joins_word

# Quotes and brackets are left out, since nothing would make the model close them.
_FREE = re.compile(r" ?\w+|[,'-]|'\w+")
_PRONOUNS = frozenset({"he", "she", "they", "we", "i"})
FUNCTION_WORDS = frozenset(
    {"a", "an", "the", "be", "have", "his", "her", "their", "its", "to", "of", "and", "in", "on"}
)


class Piece(NamedTuple):
    """Only concepts may hold one that is not `free`. `lemma` is that of a word it starts."""

    text: str
    starts_word: bool
    joins_word: bool
    is_stop: bool
    is_free: bool
    lemma: str
    is_content: bool
    is_pronoun: bool


def lemma_of_word(word: str) -> str:
    return "a" if word.lower() == "an" else shipped_lexicon().lemma(word.lower())


def describe(text: str) -> Piece:
    starts_word, word = text.startswith(" "), text.strip().lower()
    lemma = lemma_of_word(word) if starts_word else ""
    return Piece(
        text,
        starts_word,
        joins_word(text),
        is_stop=text in STOPS,
        is_free=_FREE.fullmatch(text) is not None and not offensive_words(text * starts_word),
        lemma=lemma,
        is_pronoun=word in _PRONOUNS,
        is_content=len(lemma) > 1
        and lemma not in FUNCTION_WORDS
        and bool(shipped_lexicon().readings(word)),
    )

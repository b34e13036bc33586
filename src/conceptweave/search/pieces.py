"""What the search needs to know about a piece, worked out from the text that it adds."""

import re
from functools import lru_cache
from typing import NamedTuple

from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.language.words import STOPS, joins_word

# Quotes and brackets are left out, since nothing would make the model close them.
_FREE = re.compile(r" ?\w+|[,'-]|'\w+")
FUNCTION_WORDS = frozenset(
    {"a", "an", "the", "be", "have", "his", "her", "their", "its", "to", "of", "and", "in", "on"}
)


class Piece(NamedTuple):
    """Only a concept may hold a piece that is not `free`. A `lemma` should not be repeated."""

    text: str
    starts_word: bool
    joins_word: bool
    is_stop: bool
    is_free: bool
    lemma: str


@lru_cache(maxsize=32768)
def describe(text: str) -> Piece:
    starts_word, word = text.startswith(" "), text.strip().lower()
    entry = shipped_lexicon().likeliest(word) if starts_word and len(word) > 1 else None
    return Piece(
        text,
        starts_word,
        joins_word(text),
        is_stop=text in STOPS,
        is_free=_FREE.fullmatch(text) is not None,
        lemma=entry.lemma if entry and entry.lemma not in FUNCTION_WORDS else "",
    )

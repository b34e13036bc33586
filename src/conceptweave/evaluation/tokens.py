"""The benchmark's tokenisation: spaCy's, with case and punctuation kept."""

from collections.abc import Iterable
from functools import cache

import spacy
from spacy.language import Language

Texts = dict[int, list[str]]


@cache
def _english() -> Language:
    return spacy.blank("en")


def tokenise(groups: Iterable[Iterable[str]]) -> Texts:
    """Each concept set's texts, by its number, with single spaces between their tokens."""
    tokenizer = _english().tokenizer
    return {
        i: [
            " ".join(token.text for token in tokenizer(text) if not token.is_space)
            for text in group
        ]
        for i, group in enumerate(groups)
    }

"""What counts as one whole word."""

from typing import NamedTuple

import regex

# Hyphens, apostrophes and inner stops bind, so "T-shirt", "can't" and "3.5" hold no smaller word.
# The possessive does not: "dog's" holds "dog".
_WORD = regex.compile(
    r"\w+(?:(?:[-.]|['’](?!s\b)|(?<=\d)[,:/](?=\d))\w+)*|(?<=\w)['’]s\b|\S", regex.IGNORECASE
)
STOPS = (".", "!", "?")
_JOINS = regex.compile(r"[\w\ufffd-]|['’](?!s$)")


class Word(NamedTuple):
    """A word or a punctuation mark, and where it is in its sentence."""

    text: str
    start: int
    end: int


def split_words(text: str) -> list[Word]:
    return [Word(match[0], *match.span()) for match in _WORD.finditer(text)]


def joins_word(text: str) -> bool:
    """Whether `text`, written straight after a word, would make it another word."""
    return _JOINS.match(text) is not None


def count_words(text: str) -> int:
    """Words as a word processor counts them, which is what `max_words` limits."""
    return len(text.split())


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]

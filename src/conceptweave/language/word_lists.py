"""The words that are kept out of sentences, that beginners know, and that name people."""

import re
from functools import cache

from conceptweave.storage import ASSETS


@cache
def _read(name: str) -> frozenset[str]:
    return frozenset((ASSETS / name).read_text("utf-8").split())


def offensive_words(text: str) -> set[str]:
    """Matched whole, so that "cockpit" is fine; but a hyphen hides nothing."""
    return set(re.findall(r"\w+", text.lower())) & _read("offensive-words.txt")


def is_person(lemma: str) -> bool:
    return lemma in _read("person-words.txt")


def is_common(word: str) -> bool:
    return word.lower() in _read("common-words.txt") or not any(map(str.isalnum, word))

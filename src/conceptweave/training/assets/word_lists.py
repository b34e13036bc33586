"""Builds the lists of the words that `--simple` keeps to, and of the nouns that name people."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.language.words import split_words
from conceptweave.storage import ASSETS, write_whole
from conceptweave.training.assets import wordnet

_LEMMAS = 1000


def _common_words(sentences: Iterable[str]) -> list[str]:
    """The attested forms of the commonest lemmas. Names are left out."""
    lemma = shipped_lexicon().lemma
    words = (word.text for text in sentences for word in split_words(text))
    forms = Counter(word.lower() for word in words if word.islower() or word == "I")
    lemmas = Counter(map(lemma, forms.elements()))
    common = {name for name, _ in lemmas.most_common(_LEMMAS)}
    return sorted(form for form in forms if lemma(form) in common)


def write_word_lists(sentences: Iterable[str], wordnet_folder: Path) -> None:
    people = sorted(filter(shipped_lexicon().readings, wordnet.people(wordnet_folder)))
    for name, words in (("common", _common_words(sentences)), ("person", people)):
        write_whole(ASSETS / f"{name}-words.txt", "\n".join(words) + "\n")

"""Variants of labelled sentences that make the tagger read context, not just know words.

Captions seldom hold a person's name or a usual noun as their verb, as in "Maria books a table".
"""

import random
from collections.abc import Iterator, Sequence

from conceptweave.language.forms import regular_s
from conceptweave.language.lexicon import shipped_lexicon

Labelled = list[tuple[str, str]]  # words with their labels
_PEOPLE = frozenset({"he", "she", "someone", "him"})
_SUBJECTS = frozenset({"man", "woman", "boy", "girl", "person"})
_FUNCTION_VERBS = frozenset({"be", "have", "do", "can", "will"})


def _with_name(sentence: Labelled, name: str) -> Labelled:
    if [label for _, label in sentence[:2]] == ["DET", "NOUN"] and sentence[1][0] in _SUBJECTS:
        return [(name, "PROPN"), *sentence[2:]]
    return [
        (name, "PROPN") if word.lower() in _PEOPLE else (word, label) for word, label in sentence
    ]


def _with_other_word(sentence: Labelled, lemma: str, rng: random.Random) -> Labelled:
    """One plain or -s form, of a verb or a noun, becomes the same form of `lemma`."""
    choices = []
    for i, (word, label) in enumerate(sentence):
        if label in ("MAIN", "VERB", "NOUN") and word.islower():
            own = shipped_lexicon().lemma(word, "N" if label == "NOUN" else "V")
            forms = {own: lemma, regular_s(own): regular_s(lemma)}
            if word in forms and own not in _FUNCTION_VERBS:
                choices += [(i, forms[word])] * (1 if label == "NOUN" else 6)
    if not choices:
        return sentence
    place, form = rng.choice(choices)
    return [*sentence[:place], (form, sentence[place][1]), *sentence[place + 1 :]]


def variants(
    sentences: Sequence[Labelled], names: Sequence[str], known: Sequence[str]
) -> Iterator[Labelled]:
    """One variant of each sentence that has a main verb. The labels still hold."""
    lexicon, rng = shipped_lexicon(), random.Random(0)
    both = [word for word in known if lexicon.entry(word, "N") and lexicon.entry(word, "V")]
    for sentence in sentences:
        if any(label == "MAIN" for _, label in sentence):
            named = _with_name(sentence, rng.choice(names)) if rng.random() < 0.5 else sentence
            if (variant := _with_other_word(named, rng.choice(both), rng)) != sentence:
                yield variant

"""What a sentence has a thing or an animal do, read roughly from its tags."""

from collections.abc import Iterator

from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.language.tagger import Tagged
from conceptweave.language.word_lists import is_person

_PERSONAL = frozenset({"i", "we", "you", "he", "she", "someone", "people"})


def deeds(sentence: Tagged) -> Iterator[tuple[str, str]]:
    """The lemmas of the first noun and of each active verb, up to the first mention of a person."""
    lemma, doer, previous = shipped_lexicon().lemma, "", ""
    for i, (word, label) in enumerate(zip(sentence.words, sentence.labels, strict=True)):
        text = word.text.lower()
        if label == "NOUN" and sentence.labels[i + 1 : i + 2] == ["NOUN"]:
            continue  # a compound's head comes last
        if (
            label == "PROPN"
            or text in _PERSONAL
            or (label == "NOUN" and is_person(lemma(text, "N")))
        ):
            return
        if label == "NOUN":
            doer = doer or lemma(text, "N")
        elif doer and sentence.tags[i] == "V":
            is_plain = text.endswith(("ing", "s")) or text == lemma(text, "V")
            if is_plain or label == "MAIN" or previous == "and":  # so no past participle
                yield doer, lemma(text, "V")
        previous = text

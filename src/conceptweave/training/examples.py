"""Training examples: a sentence, with a concept set given for it or derived from its tags."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conceptweave import progress
from conceptweave.language.concepts import MAX_CHARACTERS, Concept
from conceptweave.language.forms import forms_of
from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.language.spans import assign_uses, find_uses
from conceptweave.language.tagger import Tagged, shipped_tagger
from conceptweave.language.word_lists import is_common
from conceptweave.request import Request
from conceptweave.runtime.source import Style
from conceptweave.training.corpus import TrainingSentence

_SIZE_WEIGHTS = {1: 6, 2: 12, 3: 26, 4: 24, 5: 16, 6: 7, 7: 5, 8: 4}
_ENOUGH_EXAMPLES, _MOST_EPOCHS = 5000, 10  # one epoch of a few sentences would change nothing
_GIVEN_SHARE = 0.6  # of the examples whose sentence came with a concept set
_UNTAGGED_SET_SHARE, _UNTAGGED_CONCEPT_SHARE = 0.2, 0.05
_INFLECTED_SHARE = 0.08
_ORDERED_SHARE, _EXACT_SHARE, _TOPIC_SHARE = 0.1, 0.07, 0.25
_SPLIT_SHARE = 0.7  # of the verbs whose particle follows their object
_PHRASE_SHARE = {
    ("NOUN", "NOUN"): 0.3,
    ("PROPN", "PROPN"): 0.9,
    ("V", "PARTICLE"): 0.7,
    ("V", "ADP"): 0.05,
}
# How likely a word is to be asked for, by its label.
_APPEAL = {
    "NOUN": 1.0, "PROPN": 1.0, "MAIN": 1.2, "VERB": 1.0, "ADJ": 0.6, "ADV": 0.8,
    "SCONJ": 0.3, "NUM": 0.15, "ADP": 0.02, "PRON": 0.02, "CCONJ": 0.02,
}  # fmt: skip
_RARE_APPEAL = 4  # users list the rare words, and leave the plain ones to the model
_AUXILIARIES = frozenset({"be", "have", "do"})


@dataclass(frozen=True, slots=True)
class Example:
    """`lemmas` are those of all the sentence's content words. It should outscore `rejected`."""

    request: Request
    text: str
    style: Style
    lemmas: frozenset[str]
    rejected: str = ""


def _style(sentence: TrainingSentence, tagged: Tagged) -> Style:
    if sentence.is_background:
        return Style.BACKGROUND
    if sentence.is_caption:
        return Style.CAPTION if tagged.has_main_verb else Style.CAPTION_FRAGMENT
    return Style.SENTENCE if tagged.has_main_verb else Style.FRAGMENT


def _retag(concepts: Sequence[Concept], tagged: Tagged) -> list[Concept]:
    """The concepts that the sentence really holds, with the tags that they have in it."""
    options = [
        [use for use in find_uses(concept, tagged) if use.has_right_pos]
        or find_uses(Concept(concept.text), tagged)
        for concept in concepts
    ]
    uses = zip(concepts, assign_uses(options), strict=True)
    return [Concept(concept.text, tagged.tags[use.head]) for concept, use in uses if use]


def _split_verb(tagged: Tagged, i: int) -> Concept | None:
    """The phrasal verb that word `i` begins, if its particle follows an object."""
    verb = shipped_lexicon().lemma(tagged.words[i].text.lower(), "V")
    for word, label in zip(tagged.words, tagged.labels, strict=True):
        if label == "PARTICLE":
            concept = Concept(f"{verb} {word.text}", "V")
            if any(use.particle and use.head == i for use in find_uses(concept, tagged)):
                return concept
    return None


def _units(tagged: Tagged, rng: random.Random) -> Iterator[tuple[Concept, float]]:
    """The sentence's words and phrases as a user might type them, each with its appeal."""
    words = [word.text for word in tagged.words]
    if tagged.labels[0] != "PROPN" and words[0] != "I":
        words[0] = words[0][0].lower() + words[0][1:]
    i = 0
    while i < len(words):
        label, pos = tagged.labels[i], tagged.tags[i]
        if pos == "V" and (split := _split_verb(tagged, i)) and rng.random() < _SPLIT_SHARE:
            yield split, _APPEAL["MAIN"]
            i += 1
            continue
        pair = ("V" if pos == "V" else label, *tagged.labels[i + 1 : i + 2])
        length = 2 if rng.random() < _PHRASE_SHARE.get(pair, 0) else 1  # type: ignore[arg-type]
        written, plain = words[i : i + length], words[i : i + length]
        head = 0 if pos == "V" else -1
        if pos and label != "PROPN":
            plain[head] = shipped_lexicon().lemma(plain[head], pos)
        concept = Concept(" ".join(plain), pos)
        is_form = any(form.text == " ".join(written) for form in forms_of(concept))
        if not is_form or rng.random() < _INFLECTED_SHARE:
            concept = Concept(" ".join(written), pos)
        if label in _APPEAL and concept.text[0].isalnum() and len(concept.text) < MAX_CHARACTERS:
            yield concept, 0.03 if plain[0] in _AUXILIARIES else _APPEAL[label]
        i += length


def _derive(tagged: Tagged, rng: random.Random) -> list[Concept]:
    # Weighted sampling without replacement: the earliest of independent exponential clocks.
    units = sorted(
        _units(tagged, rng),
        key=lambda unit: rng.expovariate(
            unit[1] * (1 if is_common(unit[0].text) else _RARE_APPEAL)
        ),
    )
    size = rng.choices(list(_SIZE_WEIGHTS), list(_SIZE_WEIGHTS.values()))[0]
    content = sum(appeal >= 0.5 for _, appeal in units)
    return [concept for concept, _ in units[: min(size, max(content, 1))]]


def _request(concepts: list[Concept], tagged: Tagged, topic: str, rng: random.Random) -> Request:
    """A request that the sentence answers, now and then with a control."""
    ordered, exact = rng.random() < _ORDERED_SHARE, rng.random() < _EXACT_SHARE
    rng.shuffle(concepts)
    if ordered or exact:
        uses = assign_uses([find_uses(concept, tagged) for concept in concepts])
        used = [(use, concept) for use, concept in zip(uses, concepts, strict=True) if use]
        if ordered:
            used.sort(key=lambda pair: pair[0].start)
        concepts = [
            Concept(tagged.text[use.start : use.end], c.pos)
            if exact and use.start and not use.particle
            else c
            for use, c in used
        ]
    untagged = 1.0 if rng.random() < _UNTAGGED_SET_SHARE else _UNTAGGED_CONCEPT_SHARE
    return Request(
        concepts=tuple(Concept(c.text) if rng.random() < untagged else c for c in concepts),
        ordered=ordered,
        exact=exact,
        topic=topic if rng.random() < _TOPIC_SHARE else "",
    )


def make_examples(
    sentence: TrainingSentence,
    rng: random.Random,
    *,
    epochs: int,
    emphasis: int,
    full_only: bool = False,
) -> Iterator[tuple[int, Example]]:
    """Each epoch's examples of `sentence`: `emphasis` of them if it is full and came with a set."""
    if full_only and sentence.is_caption:
        return
    tagged = shipped_tagger().tag(sentence.text)
    style = _style(sentence, tagged)
    content = zip(tagged.words, tagged.tags, strict=True)
    lemmas = frozenset(shipped_lexicon().lemma(w.text.lower(), pos) for w, pos in content if pos)
    repeats = emphasis if sentence.concept_sets else 1
    for epoch in range(epochs):
        if sentence.rejected:
            request = Request(concepts=sentence.concept_sets[0], topic=sentence.topic)
            rejected = rng.choice(sentence.rejected)
            yield epoch, Example(request.in_reading_order(), sentence.text, style, lemmas, rejected)
            continue
        for _ in range(repeats if style is Style.SENTENCE else not full_only):
            is_given = sentence.concept_sets and rng.random() < _GIVEN_SHARE
            given = _retag(rng.choice(sentence.concept_sets), tagged) if is_given else []
            request = _request(given or _derive(tagged, rng), tagged, sentence.topic, rng)
            if request.concepts:
                yield epoch, Example(request, sentence.text, style, lemmas)


def varied_examples(
    sentences: Sequence[TrainingSentence],
    *,
    epochs: int | None,
    emphasis: int,
    seed: int,
    full_only: bool = False,
) -> list[Example]:
    """Every example of a run, in order, with concept sets like those that users type."""
    epochs = epochs or min(_MOST_EPOCHS, _ENOUGH_EXAMPLES // max(1, len(sentences)) + 1)
    rng = random.Random(seed)
    examples = [
        pair
        for sentence in progress.track(sentences, "Tagging the sentences", len(sentences))
        for pair in make_examples(
            sentence, rng, epochs=epochs, emphasis=emphasis, full_only=full_only
        )
    ]
    return [example for _, example in sorted(examples, key=lambda pair: (pair[0], rng.random()))]


def benchmark_examples(
    sentences: Sequence[TrainingSentence], *, epochs: int, seed: int
) -> list[Example]:
    """The same, with only the concept sets that came with the sentences, as the paper trains."""
    examples = [
        Example(
            Request(concepts=concepts).in_reading_order(),
            sentence.text,
            Style.SENTENCE,
            frozenset(),
        )
        for sentence in sentences
        for concepts in sentence.concept_sets
    ]
    rng = random.Random(seed)
    return [example for _ in range(epochs) for example in rng.sample(examples, len(examples))]

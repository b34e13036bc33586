"""Training sentences: tidied, merged, and kept apart from evaluation data."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from conceptweave.language.concepts import Concept
from conceptweave.language.scene import Scene
from conceptweave.training.text import tidy


@dataclass(slots=True)
class TrainingSentence:
    text: str
    is_caption: bool
    is_background: bool
    concept_sets: list[tuple[Concept, ...]] = field(default_factory=list)


def _words(sentence: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", sentence.lower()))


def _concept_words(scene: Scene) -> frozenset[str]:
    return frozenset(concept.text for concept in scene.concepts)


def gather(
    scenes: Iterable[Scene],
    *,
    background: Iterable[Scene] = (),
    exclude: Iterable[Scene] = (),
    captions: bool = False,
) -> list[TrainingSentence]:
    """Each distinct sentence once, without the sentences and concept sets of `exclude`.

    With `captions`, a sentence typed in lower case is taken for a stock-photo title.
    """
    excluded = list(exclude)
    excluded_sets = {_concept_words(scene) for scene in excluded if scene.concepts}
    excluded_texts = {_words(text) for scene in excluded for text in scene.sentences} | {()}
    found: dict[str, TrainingSentence] = {}
    for group, is_background in ((scenes, False), (background, True)):
        for scene in group:
            if _concept_words(scene) in excluded_sets:
                continue
            for typed in scene.sentences:
                if _words(typed) not in excluded_texts:
                    is_caption = captions and typed.lstrip()[0].islower()
                    new = TrainingSentence(tidy(typed), is_caption, is_background)
                    sentence = found.setdefault(new.text, new)
                    if scene.concepts:
                        sentence.concept_sets.append(scene.concepts)
    return list(found.values())

"""Training sentences: tidied, merged, and kept apart from evaluation data."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from conceptweave.language.concepts import Concept
from conceptweave.language.forms import forms_of
from conceptweave.language.scene import Scene
from conceptweave.training.text import tidy


@dataclass(slots=True)
class TrainingSentence:
    text: str
    is_caption: bool
    is_background: bool
    topic: str
    concept_sets: list[tuple[Concept, ...]] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)  # for its one concept set


def _words(sentence: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", sentence.lower()))


class _Excluded:
    """Evaluation data: its sentences, and any other that uses the whole of one of its sets."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._texts = {_words(text) for scene in scenes for text in scene.sentences} | {()}
        self._sizes = [len(scene.concepts) for scene in scenes]
        self._uses: dict[tuple[str, ...], set[tuple[int, int]]] = defaultdict(set)
        for i, scene in enumerate(scenes):
            for j, concept in enumerate(scene.concepts):
                for form in forms_of(concept):
                    self._uses[_words(form.text)].add((i, j))
        self._lengths = {len(phrase) for phrase in self._uses}

    def __contains__(self, sentence: str) -> bool:
        words = _words(sentence)
        phrases = (words[i : i + n] for n in self._lengths for i in range(len(words)))
        uses = {use for phrase in phrases for use in self._uses.get(phrase, ())}
        counts = Counter(scene for scene, _ in uses)
        return words in self._texts or any(n == self._sizes[i] for i, n in counts.items())


def gather(
    scenes: Iterable[Scene],
    *,
    background: Iterable[Scene] = (),
    exclude: Iterable[Scene] = (),
    captions: bool = False,
) -> list[TrainingSentence]:
    """Each distinct sentence or correction once, without the sentences and sets of `exclude`.

    With `captions`, a sentence typed in lower case is taken for a stock-photo title.
    """
    excluded = _Excluded(list(exclude))
    found: dict[Hashable, TrainingSentence] = {}
    for group, is_background in ((scenes, False), (background, True)):
        for scene in group:
            for typed in scene.sentences:
                if typed not in excluded:
                    is_caption = captions and typed.lstrip()[0].islower()
                    new = TrainingSentence(tidy(typed), is_caption, is_background, scene.topic)
                    sentence = found.setdefault((new.text, scene.rejected and scene.concepts), new)
                    sentence.rejected += [t for t in map(tidy, scene.rejected) if t != new.text]
                    if scene.concepts:
                        sentence.concept_sets.append(scene.concepts)
    return list(found.values())

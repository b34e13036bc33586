"""The shipped part-of-speech tagger, on ONNX Runtime."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from conceptweave.language.concepts import TAGS
from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.language.words import Word, split_words
from conceptweave.storage import ASSETS

# Each label, with the concept tag it counts as. MAIN is the finite verb of a main clause, and
# PARTICLE the "up" of "pick up"; the others are Universal tags.
LABELS = {
    "NOUN": "N", "PROPN": "N", "MAIN": "V", "VERB": "V", "ADJ": "ADJ", "ADV": "ADV",
    "PARTICLE": "", "ADP": "", "DET": "", "PRON": "", "NUM": "", "CCONJ": "", "SCONJ": "",
    "PART": "", "PUNCT": "", "X": "",
}  # fmt: skip
_NAMES = list(LABELS)
_GROUPS = (*TAGS, "")
_MEMBERSHIP = np.array([[tag == group for group in _GROUPS] for tag in LABELS.values()], np.float32)
SHAPES, READINGS = 16, 256  # how many values these two features take


@dataclass(frozen=True, slots=True)
class Tagged:
    """A sentence's words; for each, its label, its concept tag and that tag's probability."""

    text: str
    words: list[Word]
    labels: list[str]
    tags: list[str]
    confidence: list[float]

    @property
    def has_main_verb(self) -> bool:
        return "MAIN" in self.labels


class Features:
    """Describes a word by four ids: itself, its ending, its shape and its lexicon readings."""

    def __init__(self, words: Sequence[str], endings: Sequence[str]) -> None:
        self._words = {word: i for i, word in enumerate(words, 1)}  # 0 is unknown
        self._endings = {ending: i for i, ending in enumerate(endings, 1)}
        self._describe = lru_cache(maxsize=32768)(self._describe_word)

    def _describe_word(self, word: str) -> tuple[int, int, int, int]:
        lower = unicodedata.normalize("NFD", word.lower().replace("’", "'"))
        lower = re.sub("[\u0300-\u036f]", "", lower)  # "naïve" is known as "naive"
        last_part = lower.rpartition("-")[2]
        marks = (word[0].isupper(), word.isupper(), "-" in word, any(map(str.isdigit, word)))
        readings = {
            2 * TAGS.index(entry.pos) + (entry.lemma == last_part)
            for entry in shipped_lexicon().readings(last_part)
        }
        return (
            self._words.get(lower) or self._words.get(last_part, 0),
            self._endings.get(lower[-3:], 0),
            sum(mark << bit for bit, mark in enumerate(marks)),
            sum(1 << bit for bit in readings),
        )

    def __call__(self, words: Sequence[str]) -> NDArray[np.int64]:
        """Returns [words, 4]."""
        return np.array([self._describe(word) for word in words], np.int64)


class Tagger:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        metadata = self._session.get_modelmeta().custom_metadata_map
        self._features = Features(json.loads(metadata["words"]), json.loads(metadata["endings"]))

    def tag(self, text: str) -> Tagged:
        """Sentences are tagged one at a time, so that none can affect another."""
        words = split_words(text)
        if not words:
            return Tagged(text, [], [], [], [])
        by_label = self._session.run(
            None, {"features": self._features([word.text for word in words])[:, None]}
        )[0][:, 0]
        by_tag = by_label @ _MEMBERSHIP
        return Tagged(
            text,
            words,
            labels=[_NAMES[i] for i in by_label.argmax(1)],
            tags=[_GROUPS[i] for i in by_tag.argmax(1)],
            confidence=by_tag.max(1).tolist(),
        )


@cache
def shipped_tagger() -> Tagger:
    return Tagger(ASSETS / "tagger.onnx")

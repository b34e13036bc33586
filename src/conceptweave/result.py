"""What a request gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from conceptweave.knowledge.paths import Path

BLANK = "_____"


@dataclass(frozen=True, slots=True)
class Span:
    """`text[start:end]` of its sentence is a form of `concept`, or a part of a split one."""

    concept: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Cloze:
    """A sentence with its concepts blanked, and the words that fill the blanks, in order."""

    text: str
    answers: tuple[str, ...]

    @classmethod
    def of(cls, text: str, spans: Sequence[Span]) -> "Cloze":
        spans = sorted(spans, key=lambda span: span.start)
        kept = zip([0, *(s.end for s in spans)], [*(s.start for s in spans), None], strict=True)
        blanked = BLANK.join(text[start:end] for start, end in kept)
        return cls(blanked, tuple(text[span.start : span.end] for span in spans))


@dataclass(frozen=True, slots=True)
class Sentence:
    """`score` is a log-probability, less penalties and scaled for length; higher is better.

    `missing` are the concepts without a span, which only the paper's decoders leave.
    """

    text: str
    score: float
    spans: tuple[Span, ...]
    missing: tuple[str, ...] = ()
    cloze: Cloze | None = None

    def to_dict(self) -> dict[str, Any]:
        spans = [{"concept": s.concept, "start": s.start, "end": s.end} for s in self.spans]
        row = {"text": self.text, "score": self.score, "spans": spans, "missing": [*self.missing]}
        if self.cloze:
            row["cloze"] = {"text": self.cloze.text, "answers": list(self.cloze.answers)}
        return row


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """Either `sentences`, best first, or an `error` and perhaps the `closest` failed attempt.

    `attention` is each path's share of the model's attention, if the model reports it.
    """

    concepts: tuple[str, ...] = ()
    sentences: tuple[Sentence, ...] = ()
    paths: tuple[Path, ...] = ()
    attention: tuple[float, ...] = ()
    error: str | None = None
    closest: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The row that `--format jsonl` writes."""
        return {
            "concepts": list(self.concepts),
            "sentences": [sentence.to_dict() for sentence in self.sentences],
            "paths": [path.to_list() for path in self.paths],
            "attention": list(self.attention),
            "error": self.error,
            "closest": self.closest,
        }

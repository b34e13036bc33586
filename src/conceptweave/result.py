"""What a request gives back."""

from dataclasses import asdict, dataclass
from typing import Any

from conceptweave.knowledge.paths import Path


@dataclass(frozen=True, slots=True)
class Span:
    """`text[start:end]` of its sentence is a form of `concept`."""

    concept: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sentence:
    """`score` is a log-probability, less penalties and scaled for length; higher is better.

    `missing` are the concepts without a span, which only the paper's decoders leave.
    """

    text: str
    score: float
    spans: tuple[Span, ...]
    missing: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """Either `sentences`, best first, or an `error` and perhaps the `closest` failed attempt."""

    concepts: tuple[str, ...] = ()
    sentences: tuple[Sentence, ...] = ()
    paths: tuple[Path, ...] = ()
    error: str | None = None
    closest: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The row that `--format jsonl` writes."""
        return {
            "concepts": list(self.concepts),
            "sentences": [
                asdict(s) | {"spans": list(map(asdict, s.spans)), "missing": list(s.missing)}
                for s in self.sentences
            ],
            "paths": [path.to_list() for path in self.paths],
            "error": self.error,
            "closest": self.closest,
        }

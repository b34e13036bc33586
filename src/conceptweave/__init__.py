"""Turns a few words into a sensible sentence that is guaranteed to use them all."""

from conceptweave import privacy  # noqa: F401
from conceptweave.errors import ConceptweaveError, RequestError
from conceptweave.generator import Generator
from conceptweave.result import Cloze, Result, Sentence, Span

__all__ = ["Cloze", "ConceptweaveError", "Generator", "RequestError", "Result", "Sentence", "Span"]

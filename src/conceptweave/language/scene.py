"""The unit of training and evaluation data."""

from typing import NamedTuple

from conceptweave.language.concepts import Concept


class Scene(NamedTuple):
    """Sentences as a file gives them, with their concepts and topic if it says.

    `rejected` are worse sentences for the same concepts.
    """

    concepts: tuple[Concept, ...]
    sentences: tuple[str, ...]
    topic: str = ""
    rejected: tuple[str, ...] = ()

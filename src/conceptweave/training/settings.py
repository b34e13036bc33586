"""The settings of one training run."""

from collections.abc import Sequence
from dataclasses import dataclass

from conceptweave.knowledge.method import Method


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainingSettings:
    """With a `base`, a new adapter is trained on it; without, the bundle `model` is tuned on."""

    model: str = "default"
    base: str | None = None
    student_layers: int | None = None  # make a student of `model`, with so many decoder layers
    method: Method | None = None  # by default, that of `model`
    graphs: Sequence[str] = ("embedded",)
    graphless_share: float = 0.2  # of examples, so that the model also works with no graph
    rank: int = 32  # of a new adapter; 0 tunes every weight
    shortlist_size: int | None = None  # by default, that of `model` is added to
    dropout: float = 0.0
    batch_size: int = 48
    learning_rate: float = 3e-4
    blend: float = 0.0  # the share of the starting weights in the result
    seed: int = 0

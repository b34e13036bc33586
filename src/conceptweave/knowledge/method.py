"""How a model uses knowledge. Its bundle keeps this, so that it generates as it was trained."""

from dataclasses import dataclass
from typing import Literal

from conceptweave.errors import check_choice
from conceptweave.knowledge.selection import Selection

PathUse = Literal["attention", "concatenation", "none"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Method:
    """`filters` drops edges of an excluded relation or another part of speech.

    Knowledge selection always does. With `expansion`, neighbouring words follow the concepts in
    the input, at most `expansion_cap` of them.
    """

    paths: PathUse = "attention"
    selection: Selection = "prior"
    filters: bool = True
    expansion: bool = False
    expansion_cap: int | None = None

    def __post_init__(self) -> None:
        check_choice("paths", self.paths, PathUse)
        check_choice("selection", self.selection, Selection)

    @property
    def is_filtered(self) -> bool:
        return self.filters or self.selection == "knowledge"

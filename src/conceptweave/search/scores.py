"""One step's log-probabilities, in the forms that a beam reads quickest."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_IMPOSSIBLE = -1e6  # padding scores lower still


class Scores:
    """Row r's best are `starts[r]` to `starts[r + 1]` of `columns` and `values`, best first."""

    def __init__(self, table: NDArray[np.float32], breadth: int) -> None:
        self.table = table.data
        place = max(0, table.shape[1] - breadth)
        floors = np.maximum(np.partition(table, place)[:, place, None], _IMPOSSIBLE)
        cells = np.flatnonzero(table >= floors)
        (rows, columns), values = np.divmod(cells, table.shape[1]), table.take(cells)
        order = np.lexsort((-values, rows))
        self.columns: list[int] = columns[order].tolist()
        self.values: list[float] = values[order].tolist()
        self.starts: list[int] = rows.searchsorted(np.arange(len(table) + 1)).tolist()


@lru_cache(maxsize=4)
def _places(shortlist: tuple[int, ...]) -> dict[int, int]:
    return {piece: column for column, piece in enumerate(shortlist)}


class Columns(NamedTuple):
    """Which piece each column of one request's rows stands for."""

    shortlist: Sequence[int]
    places: dict[int, int]
    extras: Sequence[int]

    @classmethod
    def of(cls, shortlist: tuple[int, ...], extras: Sequence[Sequence[int]]) -> Iterator["Columns"]:
        places = _places(shortlist)
        return (cls(shortlist, places, own) for own in extras)

    def piece(self, column: int) -> int:
        beyond = column - len(self.shortlist)
        return self.shortlist[column] if beyond < 0 else self.extras[beyond]

    def column(self, piece: int) -> int:
        if (column := self.places.get(piece)) is None:
            return len(self.shortlist) + self.extras.index(piece)
        return column

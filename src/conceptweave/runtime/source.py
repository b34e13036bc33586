"""What the network reads for one request, and how a batch of them is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
MASKED = np.float32(-1e9)
PATH_SLOTS, PATH_PIECES = 12, 16


class Style(IntEnum):
    """The kind of text to write, given as the role of the source's first piece."""

    SENTENCE = 0
    FRAGMENT = 1  # no main verb
    CAPTION = 2  # typed in lower case, as stock-photo titles are
    CAPTION_FRAGMENT = 3
    BACKGROUND = 4  # there to teach words, not style


# After the styles: the closing piece, then for each of five tags a first and a later piece.
END_ROLE = len(Style)
CONCEPT_ROLES = range(END_ROLE + 1, END_ROLE + 11)
TOPIC_ROLE = CONCEPT_ROLES.stop
# The closing piece says whether the concepts' order and their forms are to be kept.
CLOSING_ROLES = {
    (False, False): END_ROLE,
    (True, False): TOPIC_ROLE + 1,
    (False, True): TOPIC_ROLE + 2,
    (True, True): TOPIC_ROLE + 3,
}
ROLES = TOPIC_ROLE + 4


@dataclass(frozen=True, slots=True)
class Source:
    """`roles` has one entry a piece. `extras` are pieces it may write beyond the shortlist."""

    pieces: tuple[int, ...]
    roles: tuple[int, ...]
    paths: tuple[tuple[int, ...], ...]
    extras: tuple[int, ...] = ()


def concept_bits(sources: Sequence[Source], width: int) -> Ids:
    """For each piece of concept i, bit i; for any other, nothing. [requests, width]."""
    roles = pad([source.roles for source in sources], width) - CONCEPT_ROLES.start
    is_concept = (roles >= 0) & (roles < len(CONCEPT_ROLES))
    return (is_concept << np.cumsum(is_concept & (roles % 2 == 0), axis=1)) >> 1


def unmet_input(bits: Ids, met: Ids) -> NDArray[np.float32]:
    """The agenda's input, from each hypothesis's `met` concepts as bits, [requests, beam]."""
    return (bits[:, None] & ~met[:, :, None] != 0).astype(np.float32)


def flatten(rows: Sequence[Sequence[int]]) -> Ids:
    return np.fromiter(chain.from_iterable(rows), np.int64)


def pad(rows: Sequence[Sequence[int]], width: int) -> Ids:
    return np.array([[*row, *[0] * (width - len(row))] for row in rows], np.int64).reshape(
        -1, width
    )


def layout(
    counts: Sequence[int] | NDArray[Any], width: int
) -> tuple[Ids, Ids, NDArray[np.float32]]:
    """Lay packed rows, `counts[i]` of them for request i, out on a grid of [requests, width].

    Linear layers run on the packed rows, and only attention needs the grid. Returns the row in
    each cell (any row in an empty one), each row's flat cell, and a mask of the empty cells.
    """
    used = np.arange(width) < np.asarray(counts)[:, None]
    cells = np.flatnonzero(used)
    grid = np.zeros(used.shape, np.int64)
    grid[used] = np.arange(len(cells))
    return grid, cells, np.where(used, np.float32(0), MASKED)


def path_inputs(paths: Sequence[Sequence[int]]) -> tuple[Ids, Ids]:
    """The arguments of the `encode_paths` stage. No paths give one that nothing will read."""
    paths = paths or [(0,)]
    lengths = np.array([len(path) for path in paths], np.int64)
    return pad(paths, int(lengths.max())), lengths


def source_inputs(sources: Sequence[Source], width: int) -> tuple[NDArray[Any], ...]:
    """The arguments of the `encode` stage that follow the paths' vectors."""
    path_grid, _, path_mask = layout([len(source.paths) for source in sources], PATH_SLOTS)
    pieces = flatten([source.pieces for source in sources])
    roles = flatten([source.roles for source in sources])
    grid, cells, mask = layout([len(source.pieces) for source in sources], width)
    return path_grid, path_mask, pieces, roles, cells % width, grid, cells, mask

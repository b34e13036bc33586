"""The graph index: every node's edges, in both directions, in memory-mapped arrays.

`graph.json` holds the format version and the relation names. Nodes are numbered in the order of
their UTF-8 names, which `names.npy` holds end to end. Each node's edges are one run of the edge
columns, sorted by neighbour and then heaviest first. `*_starts.npy` give the runs' offsets.
"""

import json
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptweave.errors import ConceptweaveError
from conceptweave.storage import read_manifest

FORMAT = 1
POS_CODES = {"": 0, "N": 1, "V": 2, "ADJ": 3, "ADV": 4}


class Assertion(NamedTuple):
    """`start` stands in `relation` to `end`. An empty part of speech is unknown."""

    start: str
    relation: str
    end: str
    weight: float = 1.0
    start_pos: str = ""
    end_pos: str = ""


class Edges(NamedTuple):
    """Columns of edges as seen from one node; `pos` is that node's part of speech in each."""

    neighbour: NDArray[np.int32]
    relation: NDArray[np.uint16]
    outgoing: NDArray[np.bool_]
    weight: NDArray[np.float32]
    pos: NDArray[np.uint8]
    neighbour_pos: NDArray[np.uint8]

    def take(self, rows: slice | NDArray[Any]) -> "Edges":
        return Edges._make(column[rows] for column in self)


class Graph:
    """An index on disk. `min_count` is set if its weights count the sentences behind each edge.

    A graph that `steers` is a user's own, whose words should show up in sentences.
    """

    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder / "graph.json", kind="graph index", version=FORMAT)

        self.folder = folder

        def load(name: str) -> NDArray[Any]:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        try:
            self.relations: list[str] = manifest["relations"]
            self.min_count: int | None = manifest["min_count"]
            self.steers: bool = manifest.get("steers", False)
            self._edges = Edges._make(map(load, Edges._fields))
            self._edge_starts = load("edge_starts")
            self._names, self._name_starts = load("names").data, load("name_starts").data
        except (OSError, ValueError, EOFError, KeyError) as error:
            raise ConceptweaveError(
                f"the graph index {folder} is damaged ({error}); remove it and build it again"
            ) from error
        self.find = lru_cache(maxsize=8192)(self._find)
        self.name = lru_cache(maxsize=8192)(self._name)
        self.node_count = len(self._name_starts) - 1
        self.edge_count = len(self._edges.neighbour) // 2

    def _encoded_name(self, node: int) -> bytes:
        return self._names[self._name_starts[node] : self._name_starts[node + 1]].tobytes()

    def _name(self, node: int) -> str:
        return self._encoded_name(node).decode()

    def _find(self, name: str) -> int | None:
        encoded = name.encode()
        node = bisect_left(range(self.node_count), encoded, key=self._encoded_name)
        return node if node < self.node_count and self._encoded_name(node) == encoded else None

    def edges(self, node: int) -> Edges:
        return self._edges.take(slice(self._edge_starts[node], self._edge_starts[node + 1]))

    def degrees(self, nodes: NDArray[np.int32]) -> NDArray[np.int64]:
        return self._edge_starts[nodes + 1] - self._edge_starts[nodes]


def write_graph(
    assertions: Iterable[Assertion],
    folder: Path,
    *,
    min_count: int | None = None,
    steers: bool = False,
) -> None:
    """Index `assertions` into the empty `folder`, leaving out self-loops."""
    nodes: dict[str, int] = defaultdict(count().__next__)
    relations: dict[str, int] = defaultdict(count().__next__)
    codes, weights = array("i"), array("f")
    for start, relation, end, weight, start_pos, end_pos in assertions:
        if start != end:
            pos_codes = POS_CODES[start_pos], POS_CODES[end_pos]
            codes.extend((nodes[start], nodes[end], relations[relation], *pos_codes))
            weights.append(weight)

    names = sorted(nodes)  # code-point order is also UTF-8 byte order
    renumbered = np.empty(len(names), np.int32)
    renumbered[[nodes[name] for name in names]] = np.arange(len(names))
    starts, ends, kinds, starts_pos, ends_pos = np.asarray(codes).reshape(-1, 5).T
    owner = renumbered[np.concatenate([starts, ends])]
    edges = Edges(
        neighbour=renumbered[np.concatenate([ends, starts])],
        relation=np.tile(kinds.astype(np.uint16), 2),
        outgoing=np.repeat([True, False], len(starts)),
        weight=np.tile(np.asarray(weights), 2),
        pos=np.concatenate([starts_pos, ends_pos]).astype(np.uint8),
        neighbour_pos=np.concatenate([ends_pos, starts_pos]).astype(np.uint8),
    )
    encoded = [name.encode() for name in names]
    arrays = edges.take(np.lexsort((-edges.weight, edges.neighbour, owner)))._asdict() | {
        "edge_starts": np.append(0, np.bincount(owner, minlength=len(names)).cumsum()),
        "names": np.frombuffer(b"".join(encoded), np.uint8),
        "name_starts": np.cumsum([0, *map(len, encoded)], dtype=np.int64),
    }
    for name, values in arrays.items():
        np.save(folder / f"{name}.npy", values)
    manifest = {
        "format": FORMAT,
        "relations": list(relations),
        "min_count": min_count,
        "steers": steers,
    }
    (folder / "graph.json").write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")

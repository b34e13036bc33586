"""One request's view of a graph: each node's usable edges."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptweave.knowledge.store import POS_CODES, Edges, Graph

EXCLUDED_RELATIONS = frozenset({"FormOf", "DerivedFrom", "Antonym", "DistinctFrom"})


class Term(NamedTuple):
    """A node, and the part of speech that its edges must not contradict."""

    node: int
    pos: str = ""


def _heaviest(edges: Edges, usable: NDArray[np.bool_]) -> Edges:
    rows = np.flatnonzero(usable)
    return edges.take(rows[np.diff(edges.neighbour[rows], prepend=-1) != 0])


def _usable(graph: Graph, term: Term, excluded: Collection[str]) -> tuple[Edges, NDArray[np.bool_]]:
    edges = graph.edges(term.node)
    usable = np.array([name not in excluded for name in graph.relations])[edges.relation]
    if term.pos:
        usable &= (edges.pos == 0) | (edges.pos == POS_CODES[term.pos])
    return edges, usable


@lru_cache(maxsize=2048)
def _edges(graph: Graph, term: Term, excluded: frozenset[str]) -> Edges:
    return _heaviest(*_usable(graph, term, excluded))


class Neighbours:
    """`held_out` are the nodes of a training sentence.

    A graph counted from sentences then loses one count on every edge between two of them, so that
    the sentence cannot leak into its own paths.
    """

    def __init__(
        self, graph: Graph, *, excluded: Collection[str], held_out: Collection[int]
    ) -> None:
        self.graph, self._excluded, self._held_out = graph, frozenset(excluded), held_out
        self._lessened: dict[Term, Edges] = {}

    def edges(self, term: Term) -> Edges:
        """The heaviest usable edge to each neighbour."""
        if not (self.graph.min_count and term.node in self._held_out):
            return _edges(self.graph, term, self._excluded)
        if term not in self._lessened:
            edges, usable = _usable(self.graph, term, self._excluded)
            weight = edges.weight - np.isin(edges.neighbour, list(self._held_out))
            usable &= weight >= self.graph.min_count
            self._lessened[term] = _heaviest(edges._replace(weight=weight), usable)
        return self._lessened[term]

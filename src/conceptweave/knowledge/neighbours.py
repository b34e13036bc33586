"""One request's view of a graph: each node's usable edges."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from conceptweave.knowledge.store import POS_CODES, Edges, Graph

EXCLUDED_RELATIONS = frozenset({"FormOf", "DerivedFrom", "Antonym", "DistinctFrom"})


class Term(NamedTuple):
    """A node, and the part of speech that its edges must not contradict."""

    node: int
    pos: str = ""


class Neighbours:
    """`held_out` are the nodes of a training sentence.

    A graph counted from sentences then loses one count on every edge between two of them, so that
    the sentence cannot leak into its own paths.
    """

    def __init__(
        self, graph: Graph, *, excluded: Collection[str], held_out: Collection[int]
    ) -> None:
        self.graph = graph
        self._held_out = held_out
        self._allowed = np.array([name not in excluded for name in graph.relations])
        self._seen: dict[Term, Edges] = {}

    def edges(self, term: Term) -> Edges:
        """The heaviest usable edge to each neighbour."""
        if term not in self._seen:
            edges = self.graph.edges(term.node)
            usable = self._allowed[edges.relation]
            if term.pos:
                usable &= (edges.pos == 0) | (edges.pos == POS_CODES[term.pos])
            if self.graph.min_count and term.node in self._held_out:
                own = np.isin(edges.neighbour, list(self._held_out))
                edges = edges._replace(weight=edges.weight - own)
                usable &= edges.weight >= self.graph.min_count
            rows = np.flatnonzero(usable)
            self._seen[term] = edges.take(rows[np.diff(edges.neighbour[rows], prepend=-1) != 0])
        return self._seen[term]

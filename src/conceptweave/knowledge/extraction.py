"""The paper's multi-hop extraction: the paths that join a request's concepts."""

from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptweave.knowledge.paths import Hop, Path
from conceptweave.knowledge.store import POS_CODES, Edges, Graph

EXCLUDED_RELATIONS = frozenset({"FormOf", "DerivedFrom", "Antonym", "DistinctFrom"})
PATHS_PER_PAIR = 2
NEAREST = 5


class Term(NamedTuple):
    """A node, and the part of speech that its edges must not contradict."""

    node: int
    pos: str = ""


class _Route(NamedTuple):
    strength: float
    nodes: tuple[int, ...]
    hops: tuple[Hop, ...]


def _shared(ours: NDArray[np.int32], theirs: NDArray[np.int32]) -> tuple[NDArray[np.intp], ...]:
    """Where two sorted lists hold the same nodes. A hub's list is probed, never walked."""
    if len(ours) > len(theirs):
        return _shared(theirs, ours)[::-1]
    places = np.minimum(theirs.searchsorted(ours), len(theirs) - 1)
    rows = np.flatnonzero(theirs[places] == ours)
    return rows, places[rows]


class _Walker:
    """One request's view of the graph."""

    def __init__(self, graph: Graph, held_out: Collection[int]) -> None:
        self._graph = graph
        self._held_out = held_out
        self._allowed = np.array([name not in EXCLUDED_RELATIONS for name in graph.relations])
        self._seen: dict[Term, Edges] = {}

    def edges(self, term: Term) -> Edges:
        """The heaviest usable edge to each neighbour."""
        if term not in self._seen:
            edges = self._graph.edges(term.node)
            usable = self._allowed[edges.relation]
            if term.pos:
                usable &= (edges.pos == 0) | (edges.pos == POS_CODES[term.pos])
            if self._graph.min_count and term.node in self._held_out:
                own = np.isin(edges.neighbour, list(self._held_out))
                edges = edges._replace(weight=edges.weight - own)
                usable &= edges.weight >= self._graph.min_count
            rows = np.flatnonzero(usable)
            self._seen[term] = edges.take(rows[np.diff(edges.neighbour[rows], prepend=-1) != 0])
        return self._seen[term]

    def _hop(self, edges: Edges, row: int, *, leaving: bool) -> Hop:
        relation = self._graph.relations[edges.relation[row]]
        return Hop(relation, bool(edges.outgoing[row]) == leaving)

    def one_hop(self, start: Term, end: Term) -> list[_Route]:
        edges = self.edges(start)
        row = int(edges.neighbour.searchsorted(end.node))
        if row == len(edges.neighbour) or edges.neighbour[row] != end.node:
            return []
        if end.pos and edges.neighbour_pos[row] not in (0, POS_CODES[end.pos]):
            return []
        hop = self._hop(edges, row, leaving=True)
        return [_Route(float(edges.weight[row]), (start.node, end.node), (hop,))]

    def two_hops(self, start: Term, end: Term) -> list[_Route]:
        """The strongest few. A middle node with many edges says little, so it counts for less."""
        first, second = self.edges(start), self.edges(end)
        ours, theirs = _shared(first.neighbour, second.neighbour)
        middles = first.neighbour[ours]
        weights = np.sqrt(np.maximum(first.weight[ours] * second.weight[theirs], 0))
        strengths = weights / np.log(2 + self._graph.degrees(middles))
        return [
            _Route(
                float(strengths[i]),
                (start.node, int(middles[i]), end.node),
                (
                    self._hop(first, ours[i], leaving=True),
                    self._hop(second, theirs[i], leaving=False),
                ),
            )
            for i in np.argsort(-strengths, kind="stable")[:PATHS_PER_PAIR]
        ]

    def three_hops(self, start: Term, ends: Sequence[Term]) -> list[_Route]:
        """The strongest few that leave through one of `start`'s heaviest neighbours."""
        edges = self.edges(start)
        routes = [
            _Route(
                float(edges.weight[row]) * rest.strength,
                (start.node, *rest.nodes),
                (self._hop(edges, row, leaving=True), *rest.hops),
            )
            for row in np.argsort(-edges.weight, kind="stable")[:NEAREST]
            for end in ends
            for rest in self.two_hops(Term(int(edges.neighbour[row])), end)
            if len({start.node, *rest.nodes}) == 4
        ]
        return sorted(routes, key=lambda route: -route.strength)[:PATHS_PER_PAIR]


def extract_paths(
    graph: Graph, terms: Sequence[Term], held_out: Collection[int] = ()
) -> list[Path]:
    """Up to two paths for each pair of terms, shortest first, then strongest.

    `held_out` are the nodes of a training sentence. A graph counted from sentences then loses one
    count on every edge between two of them, so that the sentence cannot leak into its own paths.
    """
    walker = _Walker(graph, held_out)
    routes: list[_Route] = []
    for start, end in combinations(terms, 2):
        if start.node != end.node:
            direct = walker.one_hop(start, end) or walker.one_hop(end, start)
            routes += (direct + walker.two_hops(start, end))[:PATHS_PER_PAIR]
    for term in terms:
        if not any(term.node in (route.nodes[0], route.nodes[-1]) for route in routes):
            routes += walker.three_hops(term, [other for other in terms if other.node != term.node])
    paths = (Path(tuple(map(graph.name, route.nodes)), route.hops).oriented() for route in routes)
    return list(dict.fromkeys(paths))

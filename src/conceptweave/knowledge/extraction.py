"""The paper's multi-hop extraction: the paths that join a request's concepts."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptweave.knowledge.neighbours import Neighbours, Term
from conceptweave.knowledge.paths import Hop, Path
from conceptweave.knowledge.store import POS_CODES, Edges

PATHS_PER_PAIR = 2
NEAREST = 5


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
    def __init__(self, neighbours: Neighbours) -> None:
        self._graph, self.edges = neighbours.graph, neighbours.edges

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

    def two_hops(self, start: Term, end: Term, count: int = PATHS_PER_PAIR) -> list[_Route]:
        """The strongest few. A middle node with many edges says little, so it counts for less."""
        first, second = self.edges(start), self.edges(end)
        ours, theirs = _shared(first.neighbour, second.neighbour)
        if not len(ours):
            return []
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
            for i in (-strengths).argsort(kind="stable")[:count]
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
    neighbours: Neighbours, terms: Sequence[Term], *, direct_only: bool = False
) -> list[Path]:
    """Up to two paths for each pair of terms, shortest first, then strongest."""
    walker, graph = _Walker(neighbours), neighbours.graph
    routes: list[_Route] = []
    for start, end in combinations(terms, 2):
        if start.node != end.node:
            direct = walker.one_hop(start, end) or walker.one_hop(end, start)
            routes += direct
            if not direct_only:
                routes += walker.two_hops(start, end, PATHS_PER_PAIR - len(direct))
    for term in () if direct_only else terms:
        if not any(term.node in (route.nodes[0], route.nodes[-1]) for route in routes):
            routes += walker.three_hops(term, [other for other in terms if other.node != term.node])
    paths = (Path(tuple(map(graph.name, route.nodes)), route.hops).oriented() for route in routes)
    return list(dict.fromkeys(paths))

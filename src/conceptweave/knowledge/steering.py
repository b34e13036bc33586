"""The words that a user's own graph would add to a request."""

from collections import Counter
from collections.abc import Iterator, Sequence

from conceptweave.knowledge.neighbours import Neighbours, Term
from conceptweave.knowledge.paths import Hop, Path


def suggestions(neighbours: Neighbours, terms: Sequence[Term]) -> Iterator[Path]:
    """A hop to each new neighbour of the terms: those of most terms first, then the heaviest."""
    graph, own = neighbours.graph, {term.node for term in terms}
    links = [
        (term.node, *edge)
        for term in terms
        for edge in zip(*(column.tolist() for column in neighbours.edges(term)[:4]), strict=True)
        if edge[0] not in own
    ]
    shared = Counter(link[1] for link in links)
    for start, end, relation, outgoing, _ in sorted(links, key=lambda k: (-shared[k[1]], -k[-1])):
        yield Path(
            (graph.name(start), graph.name(end)), (Hop(graph.relations[relation], bool(outgoing)),)
        )

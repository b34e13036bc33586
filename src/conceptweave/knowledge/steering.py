"""The words that a user's own graph would add to a request."""

from collections import Counter
from collections.abc import Sequence

from conceptweave.knowledge.neighbours import Neighbours, Term
from conceptweave.knowledge.paths import Hop, Path


def suggestions(neighbours: Neighbours, terms: Sequence[Term]) -> list[Path]:
    """A hop to each new neighbour of the terms: those of most terms first, then the heaviest."""
    graph, own = neighbours.graph, {term.node for term in terms}
    links = [
        (
            weight,
            node,
            Path(
                (graph.name(term.node), graph.name(node)),
                (Hop(graph.relations[relation], outgoing),),
            ),
        )
        for term in terms
        for node, relation, outgoing, weight in zip(
            *(c.tolist() for c in neighbours.edges(term)[:4]), strict=True
        )
        if node not in own
    ]
    shared = Counter(node for _, node, _ in links)
    return [path for *_, path in sorted(links, key=lambda link: (-shared[link[1]], -link[0]))]

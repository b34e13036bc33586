"""The paper's query expansion: the words that most of a request's concepts are next to."""

from collections.abc import Sequence

import numpy as np

from conceptweave.knowledge.neighbours import Neighbours, Term


def expand(neighbours: Neighbours, terms: Sequence[Term], concepts: int) -> list[str]:
    """The neighbours of more than half of the `concepts`, most frequent first, then heaviest."""
    if not terms:
        return []
    edges = [neighbours.edges(term) for term in terms]
    nodes, places, counts = np.unique(
        np.concatenate([e.neighbour for e in edges]), return_inverse=True, return_counts=True
    )
    weights = np.bincount(places, np.concatenate([e.weight for e in edges]))
    kept = np.flatnonzero((2 * counts > concepts) & ~np.isin(nodes, [term.node for term in terms]))
    ranked = kept[np.lexsort((-weights[kept], -counts[kept]))]
    return [neighbours.graph.name(node) for node in nodes[ranked].tolist()]

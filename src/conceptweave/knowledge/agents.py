"""Who does what: whether the graph doubts that a thing does a verb, and who would instead."""

from collections.abc import Callable

from conceptweave.knowledge.paths import Hop, Path
from conceptweave.knowledge.store import Graph

_RELATION = "CapableOf"
_ANYONE = ("man", "woman", "boy", "girl", "person", "child")  # agents that suit any scene
_ENOUGH_WEIGHT = 4
_PERSON_SHARE = 0.6


def likelier_agents(
    graph: Graph, doer: str, verb: str, is_person: Callable[[str], bool]
) -> list[Path]:
    """Hops from `verb` to people, heaviest first, if mostly they do it and never `doer`."""
    if (node := graph.find(verb)) is None or _RELATION not in graph.relations:
        return []
    edges = graph.edges(node)
    edges = edges.take((edges.relation == graph.relations.index(_RELATION)) & ~edges.outgoing)
    weights = dict(
        zip(map(graph.name, edges.neighbour.tolist()), edges.weight.tolist(), strict=True)
    )
    by_people = sum(weight for name, weight in weights.items() if is_person(name))
    if doer in weights or by_people < max(_ENOUGH_WEIGHT, _PERSON_SHARE * sum(weights.values())):
        return []
    agents = sorted(filter(weights.get, _ANYONE), key=lambda name: -weights[name])
    return [Path((verb, agent), (Hop(_RELATION, forward=False),)) for agent in agents]

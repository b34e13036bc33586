"""A path through the graph, and its readings as a list, a diagram and a phrase."""

import re
from functools import cache
from typing import NamedTuple


class Hop(NamedTuple):
    """One step of a path. If not `forward`, it runs against its edge's direction."""

    relation: str
    forward: bool


class Path(NamedTuple):
    nodes: tuple[str, ...]
    hops: tuple[Hop, ...]

    def oriented(self) -> "Path":
        """The same path, read from the end that has more of its hops run forward."""
        if 2 * sum(hop.forward for hop in self.hops) >= len(self.hops):
            return self
        hops = (Hop(hop.relation, not hop.forward) for hop in reversed(self.hops))
        return Path(self.nodes[::-1], tuple(hops))

    def triples(self) -> list[tuple[str, str, str]]:
        """Each edge as the graph asserts it."""
        return [
            (here, hop.relation, there) if hop.forward else (there, hop.relation, here)
            for here, hop, there in zip(self.nodes, self.hops, self.nodes[1:], strict=False)
        ]

    def to_list(self) -> list[str]:
        """Nodes and relations in turn: `["dog", "CapableOf", "catch"]`."""
        steps = zip(self.hops, self.nodes[1:], strict=True)
        return [self.nodes[0], *(item for hop, node in steps for item in (hop.relation, node))]

    def verbalise(self) -> str:
        """What the model reads: "dog capable of catch, ball receives action catch"."""
        return ", ".join(f"{start} {_in_words(name)} {end}" for start, name, end in self.triples())

    def __str__(self) -> str:
        arrows = (f"-{h.relation}->" if h.forward else f"<-{h.relation}-" for h in self.hops)
        steps = zip(arrows, self.nodes[1:], strict=True)
        return " ".join([self.nodes[0], *(f"{arrow} {node}" for arrow, node in steps)])


@cache
def _in_words(relation: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", relation.rpartition("/")[2]).lower()

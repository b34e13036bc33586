"""The paper's four ways to select among multi-hop paths."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from conceptweave.knowledge.paths import Path

Selection = Literal["multi-hop", "knowledge", "random", "prior"]
MAX_PATHS = 12
_WANTED_PATHS = 3.5


def _ends(path: Path) -> frozenset[str]:
    return frozenset({path.nodes[0], path.nodes[-1]})


def _keep(paths: Sequence[Path], ranked: Sequence[Path], passing: Sequence[Path]) -> list[Path]:
    """The first of `ranked` to reach each concept, then the `passing` that fit, in their order."""
    needed: list[Path] = []
    reached: set[str] = set()
    for path in ranked:
        if not reached >= _ends(path):
            needed.append(path)
            reached |= _ends(path)
    kept = list(dict.fromkeys([*needed, *passing]))[:MAX_PATHS]
    return [path for path in paths if path in kept]


@dataclass(frozen=True, slots=True)
class Prior:
    """Each relation's share of the hops in training paths, and the score that keeps a path."""

    shares: Mapping[str, float]
    threshold: float

    def select(self, paths: Sequence[Path], seed: str) -> list[Path]:
        """The paths whose prior plus a random draw passes."""
        draw = random.Random(seed).random
        scores = {
            path: fmean(self.shares.get(hop.relation, 0.0) for hop in path.hops) + draw()
            for path in paths
        }
        ranked = sorted(paths, key=scores.__getitem__, reverse=True)
        return _keep(paths, ranked, [path for path in ranked if scores[path] > self.threshold])


def select(paths: Sequence[Path], selection: Selection, prior: Prior, seed: str) -> list[Path]:
    """At most `MAX_PATHS`, with one for every concept that has any."""
    if selection in ("random", "prior"):
        return (prior if selection == "prior" else Prior({}, 0.5)).select(paths, seed)
    # Shortest first; then the most frequent, whose middle nodes most of the set's paths share.
    middles = Counter(node for path in paths for node in path.nodes[1:-1])
    ranked = sorted(paths, key=lambda p: (len(p.hops), -sum(middles[n] for n in p.nodes[1:-1])))
    if selection == "multi-hop":
        return _keep(paths, ranked, ranked)
    best_of_pair = {_ends(path): path for path in reversed(ranked)}
    return _keep(paths, ranked, [path for path in ranked if best_of_pair[_ends(path)] is path])


def fit_prior(path_sets: Sequence[Sequence[Path]]) -> Prior:
    """Count the prior on training sets, and set the threshold to keep three to four paths each."""
    connected = [paths for paths in path_sets if paths]
    counts = Counter(hop.relation for paths in connected for path in paths for hop in path.hops)
    shares = {relation: round(n / counts.total(), 4) for relation, n in counts.most_common()}
    low, high = 0.0, 2.0
    for _ in range(8):
        prior = Prior(shares, (low + high) / 2)
        kept = sum(len(prior.select(paths, str(i))) for i, paths in enumerate(connected))
        if kept > _WANTED_PATHS * len(connected):
            low = prior.threshold
        else:
            high = prior.threshold
    return prior

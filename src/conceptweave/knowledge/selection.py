"""The paper's prior-probability selection of paths."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from conceptweave.knowledge.paths import Path

MAX_PATHS = 12
_WANTED_PATHS = 3.5


@dataclass(frozen=True, slots=True)
class Prior:
    """Each relation's share of the hops in training paths, and the score that keeps a path."""

    shares: Mapping[str, float]
    threshold: float

    def select(self, paths: Sequence[Path], seed: str) -> list[Path]:
        """The paths whose prior plus a random draw passes, and one for each concept left out."""
        draw = random.Random(seed).random
        scores = {
            path: fmean(self.shares.get(hop.relation, 0.0) for hop in path.hops) + draw()
            for path in paths
        }
        ranked = sorted(paths, key=scores.__getitem__, reverse=True)
        needed: list[Path] = []
        reached: set[str] = set()
        for path in ranked:
            if not reached >= (ends := {path.nodes[0], path.nodes[-1]}):
                needed.append(path)
                reached |= ends
        passing = [p for p in ranked if scores[p] > self.threshold and p not in needed]
        kept = (needed + passing)[:MAX_PATHS]
        return [path for path in paths if path in kept]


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

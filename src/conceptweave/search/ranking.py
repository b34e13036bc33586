"""Which of a request's ended hypotheses become its sentences."""

import math
from collections import defaultdict
from dataclasses import replace

from conceptweave.language.concepts import Concept
from conceptweave.request import Request
from conceptweave.search.verify import Candidate, verify

_CERTAINTY_WEIGHT = 0.3
_WEAK_VERB_PENALTY = 0.3


class Ranking:
    """A request's candidates so far. `kept` are its best `n` that keep the guarantee."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.kept: list[Candidate] = []
        self.closest: Candidate | None = None
        self.misused: dict[Concept, set[str]] = defaultdict(set)

    @property
    def is_full(self) -> bool:
        return len(self.kept) == self.request.n

    @property
    def score_to_beat(self) -> float:
        return self.kept[-1].score if self.is_full else -math.inf

    def add(self, text: str, score: float) -> None:
        if score <= self.score_to_beat:
            return  # verifying only lowers a score, so there is no need to tag it
        candidate = verify(self.request, text, score)
        if candidate.faults:
            for concept, form in candidate.misused:
                self.misused[concept].add(form)
            rivals = [self.closest or candidate, candidate]
            self.closest = max(rivals, key=lambda c: (c.coverage, -len(c.faults), c.score))
            return
        score += _CERTAINTY_WEIGHT * candidate.certainty - _WEAK_VERB_PENALTY * candidate.weak_verbs
        candidate = replace(candidate, score=score)
        by_gist = {c.gist: c for c in sorted([candidate, *self.kept], key=lambda c: c.score)}
        self.kept = sorted(by_gist.values(), key=lambda c: -c.score)[: self.request.n]


class BestN(Ranking):
    """The paper's ranking: the `size` likeliest, whatever their faults, by coverage then score.

    A `size` of one is plain beam search.
    """

    def __init__(self, request: Request, size: int) -> None:
        super().__init__(request)
        self._size = size
        self._likeliest: list[Candidate] = []

    @property
    def score_to_beat(self) -> float:
        is_full = len(self._likeliest) == max(self._size, self.request.n)
        return self._likeliest[-1].score if is_full else -math.inf

    def add(self, text: str, score: float) -> None:
        if score <= self.score_to_beat:
            return
        ranked = sorted(
            [*self._likeliest, verify(self.request, text, score)], key=lambda c: -c.score
        )
        self._likeliest = ranked[: max(self._size, self.request.n)]
        by_coverage = sorted(ranked[: self._size], key=lambda c: -c.coverage)
        self.kept = (by_coverage + ranked[self._size :])[: self.request.n]

"""Which of a request's ended hypotheses become its sentences."""

import math
from bisect import insort
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from conceptweave.language.concepts import Concept
from conceptweave.language.tagger import Tagged
from conceptweave.request import Request
from conceptweave.search.verify import Candidate, verify

_DOUBT = 0.8


class Ranking:
    """`kept` are a request's sentences so far: the best of each search that keeps the guarantee.

    A sentence that `is_doubtful` loses a little of its score.
    """

    def __init__(
        self, request: Request, is_doubtful: Callable[[Tagged], bool] = lambda _: False
    ) -> None:
        self.request, self._is_doubtful = request, is_doubtful
        self.kept: list[Candidate] = []
        self.closest: Candidate | None = None
        self.misused: dict[Concept, set[str]] = defaultdict(set)
        self.score_to_beat = -math.inf
        self._best: Candidate | None = None

    def add(self, text: str, score: float) -> None:
        if score <= self.score_to_beat:
            return  # verifying only lowers a score, so there is no need to tag it
        candidate = verify(self.request, text, score)
        if candidate.faults:
            for concept, form in candidate.misused:
                self.misused[concept].add(form)
            rivals = [self.closest or candidate, candidate]
            self.closest = max(rivals, key=lambda c: (c.coverage, -len(c.faults), c.score))
        elif all(map(candidate.differs_from, self.kept)):
            score = candidate.score - _DOUBT * self._is_doubtful(candidate.tagged)
            if score > self.score_to_beat:
                self._best, self.score_to_beat = replace(candidate, score=score), score

    def settle(self) -> bool:
        """End a search, and say whether it gave a sentence."""
        best, self._best, self.score_to_beat = self._best, None, -math.inf
        self.kept += [best] if best else []
        return best is not None

    def reopen(self) -> None:
        """The last sentence is kept after all only if the next search finds none better."""
        self._best = self.kept.pop()
        self.score_to_beat = self._best.score


class BestN(Ranking):
    """The paper's ranking: the `size` likeliest, whatever their faults, by coverage then score.

    A `size` of one is plain beam search. One search gives all the sentences.
    """

    def __init__(self, request: Request, size: int) -> None:
        super().__init__(request)
        self._size, self._wanted = size, max(size, request.n)
        self._ended: list[tuple[float, str]] = []  # best last

    def add(self, text: str, score: float) -> None:
        insort(self._ended, (score, text))
        if len(self._ended) >= self._wanted:
            self.score_to_beat = self._ended[-self._wanted][0]

    def settle(self) -> bool:
        likeliest = self._ended[::-1][: self._wanted]
        ranked = [
            replace(verify(self.request, text, score), score=score) for score, text in likeliest
        ]
        by_coverage = sorted(ranked[: self._size], key=lambda c: -c.coverage)
        self.kept = (by_coverage + ranked[self._size :])[: self.request.n]
        return False

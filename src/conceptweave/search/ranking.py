"""Which of a request's ended hypotheses become its sentences."""

import math
from bisect import insort
from collections import defaultdict
from dataclasses import replace

from conceptweave.language.concepts import Concept
from conceptweave.request import Request
from conceptweave.search.verify import Candidate, verify

_DOUBT = 0.5
_SLACK = 0.15  # how far the leader's score is expected to fall, at most, when it is verified


class Ranking:
    """`kept` are a request's sentences so far: the best of each search that keeps the guarantee.

    A `careful` ranking verifies each hypothesis as it ends. Otherwise that waits for the search's
    end, so that most are never tagged, at the risk of having dropped the rest for one that fails.
    """

    def __init__(self, request: Request) -> None:
        self.request = request
        self.kept: list[Candidate] = []
        self.closest: Candidate | None = None
        self.misused: dict[Concept, set[str]] = defaultdict(set)
        self.careful = False
        self._ended: list[tuple[float, str]] = []  # not yet verified, best last
        self._best: Candidate | None = None
        self._doubted: Candidate | None = None

    @property
    def score_to_beat(self) -> float:
        if self._ended:
            return self._ended[-1][0] - _SLACK
        return self._best.score if self._best else -math.inf

    def add(self, text: str, score: float) -> None:
        insort(self._ended, (score, text))
        if self.careful:
            self._verify_ended()

    def _verify_ended(self) -> None:
        for score, text in reversed(self._ended):
            if self._best and score <= self._best.score:
                break  # verifying only lowers a score
            candidate = verify(self.request, text, score)
            if candidate.faults:
                for concept, form in candidate.misused:
                    self.misused[concept].add(form)
                rivals = [self.closest or candidate, candidate]
                self.closest = max(rivals, key=lambda c: (c.coverage, -len(c.faults), c.score))
            elif all(map(candidate.differs_from, self.kept)):
                self._best = max(self._best or candidate, candidate, key=lambda c: c.score)
        self._ended.clear()

    def settle(self) -> bool:
        """End a search, and say whether it gave a sentence."""
        self._verify_ended()
        best, self._best = self._best, None
        if best:
            self.kept.append(
                self._doubted if self._doubted and self._doubted.text == best.text else best
            )
        return best is not None

    def reopen(self) -> None:
        """Doubt the last sentence. It is kept after all unless the next search comes near it."""
        doubted = self.kept.pop()
        self._best, self._doubted = replace(doubted, score=doubted.score - _DOUBT), doubted


class BestN(Ranking):
    """The paper's ranking: the `size` likeliest, whatever their faults, by coverage then score.

    A `size` of one is plain beam search. One search gives all the sentences.
    """

    def __init__(self, request: Request, size: int) -> None:
        super().__init__(request)
        self._size, self._wanted = size, max(size, request.n)

    @property
    def score_to_beat(self) -> float:
        return self._ended[-self._wanted][0] if len(self._ended) >= self._wanted else -math.inf

    def add(self, text: str, score: float) -> None:
        insort(self._ended, (score, text))

    def settle(self) -> bool:
        likeliest = self._ended[::-1][: self._wanted]
        ranked = [
            replace(verify(self.request, text, score), score=score) for score, text in likeliest
        ]
        by_coverage = sorted(ranked[: self._size], key=lambda c: -c.coverage)
        self.kept = (by_coverage + ranked[self._size :])[: self.request.n]
        return False

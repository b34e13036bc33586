"""One request's beam: which hypotheses go on, and which have ended."""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conceptweave.search.constraints import Constraints, State
from conceptweave.search.pieces import describe
from conceptweave.search.ranking import Ranking
from conceptweave.search.settings import Settings
from conceptweave.search.vocabulary import Vocabulary

_ENDINGS_PER_SLOT = 2  # by then, further endings only lengthen the same sentences
_FREE_PIECES = 20  # how long a sentence may run beyond its concepts


class Hypothesis(NamedTuple):
    """`score` is its log-probability less penalties; `row` is its parent's in the last step."""

    pieces: tuple[int, ...]
    text: str
    words: int
    lemmas: frozenset[str]
    state: State
    score: float
    row: int


def _trigrams(pieces: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    return zip(pieces, pieces[1:], pieces[2:], strict=False)


class Beam:
    """Hands each hypothesis that ends to `ranking`."""

    def __init__(
        self, ranking: Ranking, constraints: Constraints, vocabulary: Vocabulary, settings: Settings
    ) -> None:
        self._ranking, self._request, self._constraints = ranking, ranking.request, constraints
        self._vocabulary, self._settings = vocabulary, settings
        self._steps_left = _FREE_PIECES + constraints.longest
        self._endings_left = _ENDINGS_PER_SLOT * settings.beam
        self.live = [Hypothesis((), "", 0, frozenset(), constraints.initial, 0.0, 0)]

    def advance(self, first_row: int, options: Sequence[dict[int, float]]) -> None:
        """Extend each live hypothesis by the best of its `options`, log-probabilities by piece."""
        live: list[Hypothesis] = []
        floor = -math.inf
        for rank, child, is_offered in self._children(first_row, options):
            if rank < floor:
                break
            is_stop = describe(self._vocabulary.text(child.pieces[-1])).is_stop
            if is_stop and child.state.is_complete:
                self._finish(child)
            if is_offered or not is_stop:  # a concept such as "Dr." ends no sentence
                floor = max(floor, rank - self._settings.margin)
                live.append(child)
                if len(live) == self._settings.beam:
                    break
        self._steps_left -= 1
        if not (live and self._steps_left and self._endings_left > 0):
            if not (self._ranking.kept or self._ranking.closest):
                self._finish(self.live[0])  # to be shown as the closest attempt
            live = []
        self.live = [hypothesis for hypothesis in live if self._has_hope(hypothesis)]

    def _children(
        self, first_row: int, options: Sequence[dict[int, float]]
    ) -> Iterator[tuple[float, Hypothesis, bool]]:
        """The allowed extensions, best first by score plus reward, and whether each was offered.

        Few are ever needed, so all are queued at their best case and built only when they come up.
        """
        reward, parents = self._settings.reward, self.live
        queue = [
            (-parent.score - value - reward * parent.state.progress_at_most(piece), i, piece, True)
            for i, parent in enumerate(parents)
            for piece, value in options[i].items()
        ]
        heapq.heapify(queue)
        built = {}
        while queue:
            negated, i, piece, is_new = heapq.heappop(queue)
            if not is_new:
                yield -negated, built[i, piece], piece in parents[i].state.offers
            elif child := self._extend(parents[i], piece, options[i][piece], first_row + i):
                built[i, piece] = child
                rank = child.score + reward * child.state.progress
                heapq.heappush(queue, (-rank, i, piece, False))

    def _extend(
        self, parent: Hypothesis, piece: int, log_probability: float, row: int
    ) -> Hypothesis | None:
        """The new hypothesis, unless it breaks a rule or can no longer keep to `max_words`."""
        request, about = self._request, describe(self._vocabulary.text(piece))
        is_offered = piece in parent.state.offers
        if not (is_offered or about.is_free or (about.is_stop and parent.state.is_complete)):
            return None
        pieces, text = (*parent.pieces, piece), parent.text + about.text
        # A concept's first pieces may spell an avoided word: the "dog" of "dogma".
        if request.finds_avoided(text + "x" if is_offered else text):
            return None
        if self._settings.blocks_trigrams and pieces[-3:] in _trigrams(parent.pieces):
            return None
        state, words = (
            parent.state.after(piece, joins_word=about.joins_word),
            parent.words + about.starts_word,
        )
        if request.max_words and words + state.words_needed > request.max_words:
            return None
        score = parent.score + log_probability
        if about.lemma in parent.lemmas and state.progress <= parent.state.progress_if_ended:
            score -= self._settings.repeat_penalty
        lemmas = parent.lemmas | {about.lemma} if about.lemma else parent.lemmas
        return Hypothesis(pieces, text, words, lemmas, state, score, row)

    def _finish(self, hypothesis: Hypothesis) -> None:
        self._endings_left -= 1
        length = max(1, len(hypothesis.pieces)) ** self._settings.length_power
        self._ranking.add(self._constraints.write(hypothesis.pieces), hypothesis.score / length)

    def _has_hope(self, hypothesis: Hypothesis) -> bool:
        """Whether it could yet be among the best, if it ended at once and at no cost."""
        length = (len(hypothesis.pieces) + 1) ** self._settings.length_power
        return hypothesis.score / length > self._ranking.score_to_beat

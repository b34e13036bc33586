"""One request's beam: which hypotheses go on, and which have ended."""

import math
from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from conceptweave.search.constraints import Constraints, State
from conceptweave.search.ranking import Ranking
from conceptweave.search.scores import Columns, Scores
from conceptweave.search.settings import Settings
from conceptweave.search.taste import Taste
from conceptweave.search.vocabulary import Vocabulary

_ENDINGS_PER_SLOT = 2  # by then, further endings only lengthen the same sentences
_FREE_PIECES = 20  # how long a sentence may run beyond its concepts


class Hypothesis(NamedTuple):
    """`score` is its log-probability less penalties; `row` is its parent's in the last step.

    Its last piece `advances` a goal, or not.
    """

    pieces: tuple[int, ...]
    text: str
    words: int
    lemmas: tuple[str, ...]
    state: State
    advances: bool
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
        self._about, self._stop, self._settings = vocabulary.about, vocabulary.stop, settings
        self._taste = (
            Taste(ranking.request, (c.lemmas for c in ranking.kept), settings.variety) or None
        )
        self._needs_capital = vocabulary.is_cased and bool(constraints.pieces)
        self._steps_left = _FREE_PIECES + constraints.longest
        self._endings_left = _ENDINGS_PER_SLOT * settings.beam
        self.live = [Hypothesis((), "", 0, (), constraints.initial, False, 0.0, 0)]

    def advance(self, scores: Scores, columns: Columns, first_row: int) -> None:
        """Replace the live hypotheses, whose rows begin at `first_row`, by their best children."""
        live: list[Hypothesis] = []
        floor, settings = -math.inf, self._settings
        # Few children are ever needed. So each parent queues only its next likeliest piece, at the
        # rank that it could have at best, and a child is built when that comes up.
        hopes = [h.score + settings.reward * (h.state.progress_if_ended + 1) for h in self.live]
        starts, values = scores.starts[first_row : first_row + len(hopes) + 1], scores.values
        queue: list[tuple[float, int, int, Hypothesis | None]] = [
            (-hope - values[starts[i]], i, starts[i], None) for i, hope in enumerate(hopes)
        ]
        heapify(queue)
        while queue and len(live) < settings.beam:
            negated, i, place, child = heappop(queue)
            if -negated < floor:
                break
            if child:
                is_stop = self._about(child.pieces[-1]).is_stop
                if is_stop and child.state.is_complete:
                    self._finish(child)
                if child.advances or not is_stop:  # a concept such as "Dr." ends no sentence
                    floor = max(floor, -negated - settings.margin)
                    live.append(child)
                continue
            parent, row = self.live[i], first_row + i
            if place < starts[i + 1]:
                pieces = [(columns.piece(scores.columns[place]), values[place])]
                heappush(
                    queue,
                    (-hopes[i] - values[min(place + 1, starts[i + 1] - 1)], i, place + 1, None),
                )
            else:  # the likeliest are spent, and only what leads to an end remains
                wanted = parent.state.offers() or [self._stop]
                offers = ((p, scores.table[row, columns.column(p)]) for p in wanted)
                pieces = [pair for pair in offers if pair[1] < values[place - 1]]
            for piece, value in pieces:
                # A rare piece is on offer only for its goal; left free, the model overuses it.
                is_reserved = piece not in columns.places and piece in self._constraints.pieces
                child = self._extend(parent, piece, value, row)
                if child and (child.advances or not is_reserved):
                    rank = child.score + settings.reward * child.state.progress
                    heappush(queue, (-rank, i, -1 - piece, child))
        self._keep(live)

    def _extend(
        self, parent: Hypothesis, piece: int, log_probability: float, row: int
    ) -> Hypothesis | None:
        """The new hypothesis, unless it breaks a rule or can no longer keep to `max_words`."""
        request, about = self._request, self._about(piece)
        state, advances = self._constraints.after(parent.state, piece, about.joins_word)
        if not (advances or about.is_free or (about.is_stop and parent.state.is_complete)):
            return None
        if parent.advances and about.joins_word and not advances:
            return None  # it would turn a concept's beginning into some other word
        pieces, text = (*parent.pieces, piece), parent.text + about.text
        # A concept's first pieces may spell an avoided word: the "dog" of "dogma".
        if request.avoided and request.finds_avoided(text + "x" if advances else text):
            return None
        if self._settings.blocks_trigrams and pieces[-3:] in _trigrams(parent.pieces):
            return None
        words = parent.words + about.starts_word
        if request.max_words and words + state.words_needed() > request.max_words:
            return None
        score, lemmas = parent.score + log_probability, parent.lemmas
        if self._taste and not advances and (score := score - self._taste.cost(about)) == -math.inf:
            return None
        if not parent.pieces:
            if self._needs_capital and not advances and about.text.lstrip()[:1].islower():
                return None
            score -= (
                self._settings.opening_penalty
                if advances
                else self._settings.pronoun_penalty * about.is_pronoun
            )
        if about.is_content:
            # Each time costs more, so it cannot loop. Two concepts may well share a word.
            if (repeats := lemmas.count(about.lemma) - advances) > 0:
                score -= self._settings.repeat_penalty * repeats**2
            lemmas += (about.lemma,)
        return Hypothesis(pieces, text, words, lemmas, state, advances, score, row)

    def _finish(self, hypothesis: Hypothesis) -> None:
        self._endings_left -= 1
        length = max(1, len(hypothesis.pieces)) ** self._settings.length_power
        self._ranking.add(self._constraints.write(hypothesis.pieces), hypothesis.score / length)

    def _keep(self, live: list[Hypothesis]) -> None:
        """Go on with those that could yet be the best, if they ended at once and at no cost."""
        self._steps_left -= 1
        if not (live and self._steps_left and self._endings_left > 0):
            if self._ranking.score_to_beat == -math.inf and not self._ranking.closest:
                self._finish(self.live[0])  # to be shown as the closest attempt
            live = []
        if live and (to_beat := self._ranking.score_to_beat) > -math.inf:
            floor = to_beat * (len(live[0].pieces) + 1) ** self._settings.length_power
            live = [hypothesis for hypothesis in live if hypothesis.score > floor]
        self.live = live

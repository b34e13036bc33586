"""One request's beam: which hypotheses go on, and which have ended."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from conceptweave.search.constraints import Constraints, State
from conceptweave.search.pieces import Piece, describe
from conceptweave.search.ranking import Ranking
from conceptweave.search.settings import Settings
from conceptweave.search.vocabulary import Vocabulary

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


class _Move(NamedTuple):
    """`rank` is `score` plus the reward for `progress`."""

    rank: float
    score: float
    progress: int
    row: int
    parent: Hypothesis
    piece: int
    about: Piece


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
        self.live = [Hypothesis((), "", 0, frozenset(), constraints.initial, 0.0, 0)]

    def advance(self, rows: Sequence[int], options: Sequence[dict[int, float]]) -> None:
        """Extend each live hypothesis by the best of its `options`, log-probabilities by piece."""
        settings, before = self._settings, self.live
        moves = [m for each in zip(rows, before, options, strict=True) for m in self._moves(*each)]
        moves.sort(key=itemgetter(0), reverse=True)
        self.live, floor = [], None
        for move in moves:
            if len(self.live) == settings.beam or (floor is not None and move.rank < floor):
                break
            if not (hypothesis := self._extend(move)):
                continue
            if move.about.is_stop and hypothesis.state.is_complete:
                self._finish(hypothesis.pieces, hypothesis.score)
            if not move.about.is_stop or move.piece in move.parent.state.offers:  # as in "Dr."
                self.live.append(hypothesis)
                floor = move.rank - settings.margin if floor is None else floor
        self._steps_left -= 1
        if not self._steps_left or not self.live:
            if not (self._ranking.kept or self._ranking.closest):
                self._finish(before[0].pieces, before[0].score)  # to be shown as the closest
            self.live = []
        self.live = [hypothesis for hypothesis in self.live if self._has_hope(hypothesis)]

    def _moves(self, row: int, parent: Hypothesis, options: dict[int, float]) -> Iterator[_Move]:
        state, settings, text_of = parent.state, self._settings, self._vocabulary.text
        for piece, log_probability in options.items():
            about, score = describe(text_of(piece)), parent.score + log_probability
            progress = state.progress_if_joined if about.joins_word else state.progress_if_ended
            if state.offers.get(piece, 0) > progress:
                progress = state.offers[piece]
            elif not (about.is_free or (about.is_stop and state.is_complete)):
                continue
            elif about.lemma in parent.lemmas:
                score -= settings.repeat_penalty
            yield _Move(
                score + settings.reward * progress, score, progress, row, parent, piece, about
            )

    def _extend(self, move: _Move) -> Hypothesis | None:
        """The new hypothesis, unless it breaks a rule or can no longer keep to `max_words`."""
        request, parent, about = self._request, move.parent, move.about
        text, words = parent.text + about.text, parent.words + about.starts_word
        # A concept's first pieces may spell an avoided word: the "dog" of "dogma".
        checked = text + "x" if move.piece in parent.state.offers else text
        if request.finds_avoided(checked):
            return None
        state = parent.state.after(move.piece, joins_word=about.joins_word)
        if request.max_words and words + state.words_needed > request.max_words:
            return None
        lemmas = parent.lemmas | {about.lemma} if about.lemma else parent.lemmas
        pieces = (*parent.pieces, move.piece)
        if self._settings.blocks_trigrams and pieces[-3:] in _trigrams(parent.pieces):
            return None
        return Hypothesis(pieces, text, words, lemmas, state, move.score, move.row)

    def _finish(self, pieces: tuple[int, ...], score: float) -> None:
        length = max(1, len(pieces)) ** self._settings.length_power
        self._ranking.add(self._constraints.write(pieces), score / length)

    def _has_hope(self, hypothesis: Hypothesis) -> bool:
        """Whether it could yet be among the best, if its next few pieces cost nothing."""
        length = len(hypothesis.pieces) + self._settings.patience
        return hypothesis.score / length**self._settings.length_power > self._ranking.score_to_beat

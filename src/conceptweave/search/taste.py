"""What a request would rather not have among the words that are not its concepts."""

import math
import random
from collections import Counter
from collections.abc import Iterable

from conceptweave.language.word_lists import is_common
from conceptweave.request import Request
from conceptweave.search.pieces import Piece

_SEED_COSTS = (-1.5, 3.0)  # some words gain, or a seed would only make sentences shorter
_FUNCTION_SHARE = 0.4  # of a cost, for a word that grammar may call for


class Taste:
    """A cost for each piece, in nats. A lemma costs `variety` for each earlier sentence with it."""

    def __init__(self, request: Request, earlier: Iterable[frozenset[str]], variety: float) -> None:
        self._request, self._variety = request, variety
        self._used = Counter(lemma for lemmas in earlier for lemma in lemmas)
        self._costs: dict[str, float] = {}

    def __bool__(self) -> bool:
        return bool(self._used) or self._request.simple or self._request.seed is not None

    def cost(self, piece: Piece) -> float:
        if piece.text not in self._costs:
            self._costs[piece.text] = self._cost(piece)
        return self._costs[piece.text]

    def _cost(self, piece: Piece) -> float:
        request = self._request
        is_whole = piece.starts_word or not piece.joins_word
        if request.simple and not (is_whole and is_common(piece.text.strip())):
            return math.inf
        cost = self._variety * math.sqrt(self._used[piece.lemma])
        cost *= 1 if piece.is_content else _FUNCTION_SHARE
        if request.seed is not None and piece.lemma not in ("", "a", "the"):
            draw = random.Random(
                f"{request.seed} {sorted(map(str, request.concepts))} {piece.lemma}"
            )
            cost += draw.uniform(*_SEED_COSTS)
        return cost

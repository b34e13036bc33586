"""The batched search: one model step at a time for every request's beam."""

from collections.abc import Sequence
from itertools import chain
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from conceptweave.search.beam import Beam


class Steps(Protocol):
    """The step protocol. Scores have a row for each live hypothesis, grouped by request.

    Their columns are the pieces of `shortlist`, then the request's own `extras`, then padding.
    """

    @property
    def shortlist(self) -> Sequence[int]: ...

    @property
    def extras(self) -> Sequence[Sequence[int]]: ...

    def start(self) -> NDArray[np.float32]: ...

    def step(self, parents: Sequence[int], pieces: Sequence[int]) -> NDArray[np.float32]: ...


def search(steps: Steps, beams: Sequence[Beam], *, breadth: int) -> None:
    """Run `beams` to their ends.

    A hypothesis may take any of its `breadth` likeliest pieces, or one that advances a concept.
    """
    shared = {piece: column for column, piece in enumerate(steps.shortlist)}
    pieces = [[*steps.shortlist, *extras] for extras in steps.extras]
    own = [{piece: column for column, piece in enumerate(e, len(shared))} for e in steps.extras]
    scores = steps.start()
    while True:
        likeliest = np.argpartition(scores, -breadth)[:, -breadth:]
        likeliest = np.sort(likeliest).tolist()
        values, row = scores.data, 0
        for beam, by_column, extra in zip(beams, pieces, own, strict=True):
            if not beam.live:
                continue
            rows = range(row, row := row + len(beam.live))
            options: list[dict[int, float]] = []
            for r, hypothesis in zip(rows, beam.live, strict=True):
                offered = (extra.get(piece) or shared[piece] for piece in hypothesis.state.offers)
                columns = chain(likeliest[r], offered)
                options.append({by_column[c]: values[r, c] for c in columns if c < len(by_column)})
            beam.advance(rows.start, options)
        live = [hypothesis for beam in beams for hypothesis in beam.live]
        if not live:
            return
        scores = steps.step([h.row for h in live], [h.pieces[-1] for h in live])

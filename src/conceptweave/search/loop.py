"""The batched search: one model step at a time for every request's beam."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from conceptweave.search.beam import Beam
from conceptweave.search.scores import Columns, Scores


class Steps(Protocol):
    """The step protocol. Scores have a row for each live hypothesis, grouped by request.

    Their columns are the pieces of `shortlist`, then the request's own `extras`, then padding.
    `met` are the goals that each hypothesis has met, as bits.
    """

    @property
    def shortlist(self) -> tuple[int, ...]: ...

    @property
    def extras(self) -> Sequence[Sequence[int]]: ...

    def attention(self, request: int) -> list[float]:
        """Each of its paths' share of the model's attention, if that is known."""

    def start(self) -> NDArray[np.float32]: ...

    def step(
        self, parents: Sequence[int], pieces: Sequence[int], met: Sequence[int]
    ) -> NDArray[np.float32]: ...


def search(steps: Steps, beams: Sequence[Beam], *, breadth: int) -> None:
    """Run `beams` to their ends.

    A hypothesis may take any of its `breadth` likeliest pieces, or one that advances a concept.
    """
    running = list(zip(beams, Columns.of(steps.shortlist, steps.extras), strict=True))
    table = steps.start()
    while True:
        scores, row = Scores(table, breadth), 0
        for beam, columns in running:
            first, row = row, row + len(beam.live)
            beam.advance(scores, columns, first)
        running = [pair for pair in running if pair[0].live]
        live = [hypothesis for beam, _ in running for hypothesis in beam.live]
        if not live:
            return
        table = steps.step(
            [h.row for h in live], [h.pieces[-1] for h in live], [h.state.met for h in live]
        )

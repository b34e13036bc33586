"""The step protocol for either backbone, on any engine."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.engine import Engine
from conceptweave.runtime.source import (
    MASKED,
    Source,
    concept_bits,
    layout,
    pad,
    path_inputs,
    source_inputs,
    unmet_input,
)

_STEPS_PER_CHUNK = 3
_USUAL_STEPS = 15
_PIECES, _EXTRAS = 8, 16  # each step reads all their vectors, so they are padded little


def size_class(source: Source, beam: int) -> tuple[int, int]:
    """The widths that a source's pieces and extras are padded to.

    Padding changes how sums are rounded, so it is fixed by the request, never by its batch. Wide
    searches are few, so they have fewer classes, and fuller batches.
    """
    pieces, extras = (unit * (1 + (beam > 1)) for unit in (_PIECES, _EXTRAS))
    return -(-len(source.pieces) // pieces) * pieces, (len(source.extras) // extras + 1) * extras


class BundleSteps:
    """One batch of sources, all of one size class, each with up to `beam` hypotheses.

    A request's keys and values form a tree that is only added to: every step fills `beam` new
    slots, and a mask shows each hypothesis its own ancestors. So no cache is reordered.
    """

    def __init__(
        self, engine: Engine, bundle: Bundle, sources: Sequence[Source], beam: int
    ) -> None:
        self.shortlist = tuple(bundle.shortlist)
        self.extras = [source.extras for source in sources]
        self._paths = [len(source.paths) for source in sources]
        self._engine, self._beam = engine, beam
        self._has_agenda = bundle.network.has_agenda
        self._first_piece = bundle.network.decoder_start_token_id
        width, extras_width = size_class(sources[0], beam)
        # One request at a time: an LSTM's rounding depends on the size of its batch.
        paths = [
            engine.to_numpy(engine.run("encode_paths", *path_inputs(source.paths))[0])
            for source in [source for source in sources if source.paths] or sources[:1]
        ]
        inputs = source_inputs(sources, width)
        encoded = engine.run("encode", np.concatenate(paths), *inputs)
        tensors = bundle.network.caches + self._has_agenda
        self._memory, self._attention = list(encoded[:tensors]), encoded[tensors:]
        extras_mask = layout([len(extras) for extras in self.extras], extras_width)[2]
        embedded = engine.run("embed_extras", pad(self.extras, extras_width), extras_mask)
        self._fixed = [*embedded, inputs[-1]]
        self._bits = concept_bits(sources, width)
        self._is_concept = self._bits != 0
        self._past: list[Any] = [t[:, :, :0] for t in self._memory[: bundle.network.caches]]
        # Fresh memory is slow to touch, so the past moves around in these, of which one is spare.
        # They are one block, which is large enough to go back to the system when freed.
        usual = len(sources) * beam * _USUAL_STEPS * bundle.network.d_model
        self._buffers = deque(engine.zeros(len(self._past) + 1, usual))
        self._position = 0
        self._owners = np.arange(len(sources))  # each row's request, among those still held
        self._ancestors = np.zeros((len(sources), 0), np.float32)  # each row's mask

    def attention(self, request: int) -> list[float]:
        """Each path's share of the attention that concepts pay. Format 1 graphs do not give it."""
        for weights in map(self._engine.to_numpy, self._attention):
            return (
                weights[request, self._is_concept[request]].mean(0)[: self._paths[request]].tolist()
            )
        return []

    def start(self) -> NDArray[np.float32]:
        """Log-probabilities of each request's first piece, [requests, shortlist + extras]."""
        count = len(self.extras)
        return self.step(range(count), [self._first_piece] * count, [0] * count)

    def step(
        self, parents: Sequence[int], pieces: Sequence[int], met: Sequence[int]
    ) -> NDArray[np.float32]:
        """Extend the last step's rows `parents` by `pieces`. Requests stay in their order."""
        self._owners, self._ancestors = self._owners[parents], self._ancestors[parents]
        if self._position % _STEPS_PER_CHUNK == 0:
            self._make_room()
        grid, cells, _ = layout(np.bincount(self._owners, minlength=len(self._past[0])), self._beam)
        scores, *present = self._engine.run(
            "step",
            np.array(pieces, np.int64),
            np.array([self._position], np.int64),
            grid,
            cells,
            *self._fixed,
            self._ancestors[grid],
            *self._memory,
            *([unmet_input(self._bits, np.array(met)[grid])] if self._has_agenda else []),
            *self._past,
        )
        slots = self._position * self._beam + cells % self._beam
        for past, new in zip(self._past, present, strict=True):
            past[self._owners, :, slots] = new.reshape(len(cells), past.shape[1], -1)
        self._ancestors[np.arange(len(cells)), slots] = 0
        self._position += 1
        return self._engine.to_numpy(scores)

    def _make_room(self) -> None:
        """Add slots for the next few steps, and let go of the requests that have ended."""
        live, self._owners = np.unique(self._owners, return_inverse=True)
        kept = live if len(live) < len(self._past[0]) else slice(None)
        self._bits = self._bits[kept]
        self._fixed = [tensor[kept] for tensor in self._fixed]
        self._memory = [tensor[kept] for tensor in self._memory]
        _, heads, used, size = self._past[0].shape
        added = _STEPS_PER_CHUNK * self._beam
        shape = len(live), heads, used + added, size
        for i, past in enumerate(self._past):
            buffer = self._buffers.popleft()  # which the tensor before this one has just left
            if len(buffer) < math.prod(shape):
                buffer = self._engine.zeros(math.prod(shape))
            self._buffers.append(buffer)
            self._past[i] = buffer[: math.prod(shape)].reshape(shape)
            self._past[i][:, :, :used] = past[kept]
            self._past[i][:, :, used:] = 0
        self._ancestors = np.pad(self._ancestors, ((0, 0), (0, added)), constant_values=MASKED)

import dataclasses

import numpy as np
import pytest
import torch

from conceptweave.networks.attention import Layout
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.engine import open_engine
from conceptweave.runtime.source import Source, layout, path_inputs, source_inputs
from conceptweave.runtime.steps import BundleSteps

pytestmark = pytest.mark.usefixtures("cache")

FIRST = Source((0, 300, 301, 2), (0, 6, 8, 5), paths=((310, 311, 312), (313,)), extras=(7, 9))
SECOND = Source((0, 305, 2), (0, 6, 5), paths=())
THIRD = dataclasses.replace(FIRST, paths=((320,) * 9,), extras=(11,))
# Each step's parents and pieces: hypotheses fork, swap and die, past a growth of the cache.
MOVES = [
    ([0, 0], [260, 261]),
    ([1, 0, 1], [262, 263, 264]),
    ([2, 1], [265, 266]),
    ([0], [267]),
    ([0, 0], [268, 269]),
]
HISTORIES = [(2, 261, 264, 265, 267, 268), (2, 261, 264, 265, 267, 269)]


@pytest.fixture(params=["tiny_bundle", "unilm_bundle"])
def bundle(request):
    return Bundle.open(request.getfixturevalue(request.param))


def decode_alone(engine, bundle):
    decoding = BundleSteps(engine, bundle, [FIRST], beam=3)
    decoding.start()
    return [decoding.step(*move, [0] * len(move[0])) for move in MOVES][-1][
        :, : len(bundle.shortlist) + 2
    ]


def test_cached_steps_equal_the_full_forward_pass(bundle):
    engine = open_engine(bundle, "cpu-fp32")
    for history, scores in zip(HISTORIES, decode_alone(engine, bundle), strict=True):
        logits = engine._network(
            list(map(torch.as_tensor, path_inputs(FIRST.paths))),
            list(map(torch.as_tensor, source_inputs([FIRST], 4))),
            torch.tensor(history),
            Layout(*map(torch.as_tensor, layout([6], 6)[:2])),
            torch.tensor(FIRST.extras),
            torch.tensor([[[0.0, 1, 1, 0]] * 6]),
        )
        np.testing.assert_allclose(scores, logits[-1].log_softmax(-1), atol=1e-3)


def test_int8_is_close_to_float32(bundle):
    exact, rough = (decode_alone(open_engine(bundle, d), bundle) for d in ("cpu-fp32", "cpu"))
    assert np.abs(exact - rough).mean() < 0.1


def test_int8_scores_are_bit_equal_alone_and_in_a_batch(bundle):
    engine = open_engine(bundle, "cpu")
    decoding = BundleSteps(engine, bundle, [SECOND, FIRST, THIRD], beam=3)
    decoding.start()
    ours = slice(1, 2)
    for i, (parents, pieces) in enumerate(MOVES):
        before = [0] if i == 0 else []  # the request before ours ends early
        scores = decoding.step(
            [*before, *(ours.start + parent for parent in parents), ours.stop],
            [*[280] * len(before), *pieces, 281],
            [*[1] * len(before), *[0] * len(pieces), 3],
        )
        ours = slice(len(before), len(before) + len(parents))
    alone = decode_alone(engine, bundle)
    assert np.array_equal(scores[ours, : alone.shape[1]], alone)

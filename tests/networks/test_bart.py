import dataclasses

import pytest
import torch
import transformers

from conceptweave.networks.attention import Layout
from conceptweave.networks.bart import Bart
from conceptweave.runtime.bundle import NetworkConfig
from conceptweave.runtime.source import (
    END_ROLE,
    FIRST_CONCEPT_ROLE,
    Source,
    flatten,
    layout,
    path_inputs,
    source_inputs,
)

CONFIG = NetworkConfig(
    vocab_size=50, max_position_embeddings=32, d_model=16,
    encoder_layers=2, encoder_attention_heads=2, encoder_ffn_dim=24,
    decoder_layers=2, decoder_attention_heads=2, decoder_ffn_dim=24,
    bos_token_id=0, eos_token_id=2, decoder_start_token_id=2,
)  # fmt: skip


def source(*pieces, paths=()):
    return Source((0, *pieces, 2), (0, *[FIRST_CONCEPT_ROLE] * len(pieces), END_ROLE), paths)


def tensors(arrays):
    return [torch.as_tensor(array) for array in arrays]


def logits(network, sources, targets):
    lengths = [len(target) for target in targets]
    return network(
        tensors(path_inputs([path for source in sources for path in source.paths])),
        tensors(source_inputs(sources, 8)),
        torch.as_tensor(flatten(targets)),
        Layout(*tensors(layout(lengths, max(lengths))[:2])),
        torch.zeros(0, dtype=torch.long),
    )


@pytest.fixture
def reference():
    torch.manual_seed(0)
    config = transformers.BartConfig(**dataclasses.asdict(CONFIG), init_std=0.3)
    return transformers.BartForConditionalGeneration(config).eval()


@pytest.fixture
def network(reference):
    network = Bart(CONFIG, list(range(CONFIG.vocab_size)))
    network.load_state_dict(reference.model.state_dict(), strict=False)
    return network


def test_untrained_network_equals_hugging_face_even_with_paths(network, reference):
    sources, targets = [source(7, 8, 9, paths=((4, 5),)), source(11)], [(2, 5), (2, 6, 7, 8)]
    expected = [
        reference(torch.tensor([s.pieces]), decoder_input_ids=torch.tensor([t])).logits[0]
        for s, t in zip(sources, targets, strict=True)
    ]
    torch.testing.assert_close(
        logits(network, sources, targets), torch.cat(expected), atol=1e-4, rtol=0
    )


def test_injection_changes_only_the_requests_that_have_paths(network):
    sources, targets = [source(7, 8), source(7, 8, paths=((4, 5),))], [(2,), (2,)]
    before = logits(network, sources, targets)
    for parameter in network.injection.attention.out_proj.parameters():
        torch.nn.init.normal_(parameter)
    after = logits(network, sources, targets)
    assert torch.equal(before[0], after[0])
    assert not torch.allclose(before[1], after[1], atol=1e-3)


def test_padding_does_not_reach_a_path_vector(network):
    (alone,) = network.encode_paths(*tensors(path_inputs([(4, 5, 6)])))
    (padded,) = network.encode_paths(*tensors(path_inputs([(4, 5, 6), (9,) * 11])))
    torch.testing.assert_close(alone[0], padded[0])

import dataclasses
import shutil

import pytest
import torch
import transformers

from conceptweave.knowledge.method import Method
from conceptweave.knowledge.selection import Prior
from conceptweave.networks.attention import Layout
from conceptweave.networks.bart import Bart
from conceptweave.networks.build import load_network
from conceptweave.runtime.base_model import BaseModel
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.checkpoints import NetworkConfig
from conceptweave.runtime.source import (
    CONCEPT_ROLES,
    END_ROLE,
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
    return Source((0, *pieces, 2), (0, *[CONCEPT_ROLES[0]] * len(pieces), END_ROLE), paths)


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
        None,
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


def test_injection_passes_over_the_words_that_follow_the_concepts(network):
    torch.nn.init.normal_(network.injection.attention.out_proj.weight)
    seen = []
    network.injection.register_forward_hook(lambda _, inputs, out: seen.append(out[0] != inputs[0]))
    roles = (0, CONCEPT_ROLES[0], END_ROLE, END_ROLE)
    logits(network, [Source((0, 7, 8, 2), roles, paths=((4, 5),))], [(2,)])
    assert seen[0].any(1).tolist() == [False, True, False, False]


def load(folder):
    base = BaseModel(str(folder)).pinned()
    config = base.config()
    fields = {
        "method": Method(),
        "prior": Prior({}, 0),
        "shortlist": list(range(config.vocab_size)),
    }
    return load_network(Bundle(folder=folder, base=base, network=config, **fields), base.weights())


def masked_logits(bert, pieces, written, mask_piece, segments):
    """What `bert` puts at a [MASK] after `written`, under UniLM's attention mask."""
    ids = torch.tensor([[*pieces, *written, mask_piece]])
    places = torch.arange(ids.shape[1])
    sees = (places < len(pieces)) | (places <= places[:, None])
    types = torch.where(places < len(pieces), *segments)[None]
    return bert(ids, attention_mask=(~sees * -1e9)[None, None], token_type_ids=types).logits[0, -1]


@pytest.mark.parametrize("layout_on_disk", ["unilm", "bert"])
def test_unilm_equals_bert_predicting_one_mask_at_a_time(
    tiny_bert, unilm_base, tmp_path, layout_on_disk
):
    (bert, pieces), folder, segments = tiny_bert, unilm_base, (4, 5)
    if layout_on_disk == "bert":
        config = transformers.BertConfig(**bert.config.to_dict() | {"type_vocab_size": 2})
        bert, folder, segments = transformers.BertForMaskedLM(config).eval(), tmp_path, (0, 1)
        bert.save_pretrained(folder)
        shutil.copy(unilm_base / "vocab.txt", folder)
    mask = pieces.index("[MASK]")
    sources, targets = [source(7, 8, 9), source(11)], [(mask, 5), (mask, 6, 7, 8)]
    expected = [
        masked_logits(bert, s.pieces, target[1 : i + 1], mask, segments)
        for s, target in zip(sources, targets, strict=True)
        for i in range(len(target))
    ]
    found = logits(load(folder), sources, targets)
    torch.testing.assert_close(found, torch.stack(expected), atol=1e-4, rtol=0)


def test_no_target_position_sees_a_later_one(network, unilm_base):
    for backbone in (network, load(unilm_base)):
        first, second = (logits(backbone, [source(7)], [(2, 5, 6, last)]) for last in (8, 9))
        assert torch.equal(first[:3], second[:3])
        assert not torch.equal(first[3], second[3])

"""A student: a BART's encoder, with a few of its decoder's layers taught to stand for all."""

from dataclasses import replace

import numpy as np
import torch

from conceptweave.errors import ConceptweaveError
from conceptweave.networks.backbone import Backbone
from conceptweave.networks.build import load_network
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.checkpoints import NetworkConfig, Weights, keep_layers

LEARNERS = ("decoder", "agenda", "shortlist_bias")  # the rest stays as the teacher has it
SHORTLIST_SIZE = 3072  # beside two layers, the softmax is a good part of the work
_RANK = 112  # standing in for dropped layers takes a larger update than a new task does


def shrink(config: NetworkConfig, adapter: Weights, layers: int) -> tuple[NetworkConfig, Weights]:
    """Keep evenly spaced layers, among them the first and the last, and widen their updates."""
    if not (layers < config.decoder_layers and any(name.endswith("lora_up") for name in adapter)):
        raise ConceptweaveError(f"the model must be a BART adapter of over {layers} decoder layers")
    kept = np.linspace(0, config.decoder_layers - 1, layers).round().astype(int).tolist()
    adapter, rng = keep_layers(adapter, kept), np.random.default_rng(0)
    for name, tensor in adapter.items():
        if name.startswith("decoder") and name.endswith("lora_up"):
            adapter[name] = np.pad(tensor, ((0, 0), (0, max(0, _RANK - tensor.shape[1]))))
        elif name.startswith("decoder") and name.endswith("lora_down"):
            added = rng.uniform(-1, 1, (max(0, _RANK - len(tensor)), tensor.shape[1]))
            adapter[name] = np.vstack([tensor, added / tensor.shape[1] ** 0.5], dtype=np.float32)
    of_base = [config.kept_layers[i] for i in kept] if config.kept_layers else kept
    return replace(config, decoder_layers=layers, kept_layers=of_base), adapter


def load_teacher(bundle: Bundle, shortlist: list[int], dtype: torch.dtype) -> Backbone:
    """`bundle`'s network, scoring the student's `shortlist`."""
    weights = bundle.merged_weights()
    weights["shortlist_bias"] = bundle.biases_for(shortlist)
    teacher = load_network(replace(bundle, shortlist=shortlist), weights)
    for module in teacher.modules():
        if isinstance(module, torch.nn.Linear):
            module.to(dtype)
    return teacher.eval().requires_grad_(False)

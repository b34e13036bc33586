"""From a bundle to its network."""

import torch

from conceptweave.errors import ConceptweaveError
from conceptweave.networks.backbone import OWN_MODULES, Backbone
from conceptweave.networks.bart import Bart
from conceptweave.networks.unilm import UniLm
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.checkpoints import Weights


def empty_network(bundle: Bundle) -> Backbone:
    backbone = Bart if bundle.network.architecture == "bart" else UniLm
    return backbone(bundle.network, bundle.shortlist)


def load_network(bundle: Bundle, weights: Weights) -> Backbone:
    """`weights` may lack the tensors that we add to a pretrained model, and no others."""
    network = empty_network(bundle)
    tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
    missing = network.load_state_dict(tensors, strict=False).missing_keys
    if lacking := [name for name in missing if not name.startswith(OWN_MODULES)]:
        raise ConceptweaveError(f"{bundle.base.name} lacks the tensor {lacking[0]}")
    return network

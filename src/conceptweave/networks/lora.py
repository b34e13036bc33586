"""Low-rank adaptation: frozen linear layers, each with a small trained update."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from conceptweave.networks.backbone import OWN_MODULES, Backbone
from conceptweave.runtime.checkpoints import Weights


class LoraLinear(nn.Module):
    """Computes with `weight + lora_up @ lora_down`, which is how a bundle is merged."""

    def __init__(self, frozen: nn.Linear, rank: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight = nn.Parameter(frozen.weight.to(dtype), requires_grad=False)
        self.bias = nn.Parameter(frozen.bias.to(dtype), requires_grad=False)
        self.lora_down = nn.Parameter(nn.Linear(frozen.in_features, rank).weight.data)
        self.lora_up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, rows: Tensor) -> Tensor:
        rows = rows.to(self.weight.dtype)
        frozen = functional.linear(rows, self.weight, self.bias)
        return torch.addmm(frozen, functional.linear(rows, self.lora_down), self.lora_up.T)


def add_lora(network: Backbone, adapter: Weights, *, rank: int, dtype: torch.dtype) -> None:
    """Adapt each pretrained linear layer and freeze the embeddings. Layer norms stay trainable.

    A layer that `adapter` already adapts has the rank that it has there.
    """
    for name, module in list(network.named_modules()):
        if name.startswith(OWN_MODULES):
            continue
        if isinstance(module, nn.Linear):
            own_rank = len(adapter.get(f"{name}.lora_down", ())) or rank
            network.set_submodule(name, LoraLinear(module, own_rank, dtype))
        elif isinstance(module, nn.Embedding):
            module.requires_grad_(False)

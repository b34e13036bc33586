"""The network's stages on PyTorch, in float32, on any device."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray

from conceptweave.errors import ConceptweaveError
from conceptweave.networks.build import load_network
from conceptweave.runtime.bundle import Bundle


def find_device(name: str) -> torch.device:
    try:
        return torch.empty(0, device=name.removesuffix("-fp32")).device
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise ConceptweaveError(f"PyTorch cannot use the device {name!r}: {cause}") from error


class TorchEngine:
    def __init__(self, bundle: Bundle, device: str) -> None:
        self._device = find_device(device)
        self.workers, self.for_batches = 1, self
        self.tokenizer = bundle.base.tokenizer()
        self._network = load_network(bundle, bundle.merged_weights())
        self._network.to(self._device).eval().requires_grad_(False)

    def run(self, stage: str, *inputs: Any) -> Sequence[Any]:
        tensors = (torch.as_tensor(array, device=self._device) for array in inputs)
        return getattr(self._network, stage)(*tensors)

    def zeros(self, *shape: int) -> Any:
        return torch.zeros(shape, device=self._device)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return array.cpu().numpy()

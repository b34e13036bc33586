"""From PyTorch to ONNX."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

import onnx
import torch
from torch import Tensor, nn


class _Stage(nn.Module):
    def __init__(self, network: nn.Module, method: str) -> None:
        super().__init__()
        self.network = network
        self.method = method

    def forward(self, *inputs: Tensor) -> Any:
        return getattr(self.network, self.method)(*inputs)


def export_graph(
    network: nn.Module, method: str, inputs: Mapping[str, Tensor], *, outputs: int, weightless: bool
) -> onnx.ModelProto:
    """Trace `network.method`, with every axis of every input left free.

    A `weightless` graph takes the network's weights as further inputs, under their own names.
    """
    names = [f"output_{i}" for i in range(outputs)]
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Stage(network, method).eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=names,
            dynamic_axes={name: list(range(tensor.dim())) for name, tensor in inputs.items()},
            export_params=not weightless,
            do_constant_folding=not weightless,
            opset_version=20,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())

"""Writing a trained network as a bundle."""

from collections.abc import Mapping

import onnx
import torch
from safetensors.torch import save
from torch import Tensor

from conceptweave.networks.backbone import Backbone
from conceptweave.networks.build import empty_network
from conceptweave.networks.export import export_graph
from conceptweave.runtime.bundle import ADAPTER, Bundle
from conceptweave.runtime.source import Source, layout, path_inputs, source_inputs


def _example_inputs(network: Backbone) -> dict[str, list[Tensor]]:
    """Arguments for each stage to be traced with."""
    source = Source(pieces=(0, 0, 0), roles=(0, 0, 0), paths=((0, 0), (0,)))
    paths = [torch.as_tensor(array) for array in path_inputs(source.paths * 2)]
    encoded = [*network.encode_paths(*paths), *map(torch.as_tensor, source_inputs([source] * 2, 5))]
    *memory, _ = network.encode(*encoded)
    grid, cells, _ = map(torch.as_tensor, layout([2, 1], 3))
    pieces, position, extras = (torch.zeros(shape, dtype=torch.long) for shape in (3, 1, (2, 7)))
    own = [extras, torch.zeros(2, 7)]
    masks = [encoded[-1], torch.zeros(2, 3, 5)]
    unmet = [torch.zeros(2, 3, 5)] if network.config.has_agenda else []
    caches = [*memory, *unmet, *(tensor.clone() for tensor in memory[: network.config.caches])]
    step = [pieces, position, grid, cells, *network.embed_extras(*own), *masks, *caches]
    return {"encode_paths": paths, "encode": encoded, "embed_extras": own, "step": step}


def write_graphs(bundle: Bundle) -> None:
    network = empty_network(bundle).eval()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter)  # the exporter merges tensors that are equal
    with torch.no_grad():
        for stage, inputs in _example_inputs(network).items():
            outputs = len(getattr(network, stage)(*inputs))
            named = {f"input_{i}": tensor for i, tensor in enumerate(inputs)}
            graph = export_graph(network, stage, named, outputs=outputs, weightless=True)
            onnx.save(graph, bundle.folder / f"{stage}.onnx")


def write_bundle(bundle: Bundle, adapter: Mapping[str, Tensor]) -> None:
    """Fill the bundle's folder. The adapter is kept in half precision."""
    halves = {name: tensor.half().cpu().contiguous() for name, tensor in adapter.items()}
    (bundle.folder / ADAPTER).write_bytes(save(halves))
    write_graphs(bundle)
    bundle.write_manifest()

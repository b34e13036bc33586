"""Turns a bundle and its base model into int8 graphs that ONNX Runtime can open."""

import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from conceptweave import progress
from conceptweave.errors import ConceptweaveError
from conceptweave.runtime.bundle import STAGES, TABLE, Bundle
from conceptweave.runtime.checkpoints import Weights
from conceptweave.runtime.quantise import quantise

_DATA = "weights.bin"
_EMBEDDINGS = "network.shared.weight"
_INLINE_BYTES = 16384


class _DataFile:
    """Large tensors, each written once for all stages, where they can be mapped into memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._offsets: dict[str, int] = {}

    def tensor(self, name: str, array: NDArray[Any]) -> onnx.TensorProto:
        if array.nbytes <= _INLINE_BYTES:
            return onnx.numpy_helper.from_array(array, name)
        if name not in self._offsets:
            self._file.write(bytes(-self._file.tell() % mmap.ALLOCATIONGRANULARITY))
            self._offsets[name] = self._file.tell()
            self._file.write(np.ascontiguousarray(array).data)
        place = {"location": _DATA, "offset": self._offsets[name], "length": array.nbytes}
        return onnx.TensorProto(
            name=name,
            dims=array.shape,
            data_type=onnx.helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
            external_data=[
                onnx.StringStringEntryProto(key=k, value=str(v)) for k, v in place.items()
            ],
        )


def _fold_lookups(nodes: list[onnx.NodeProto], weights: Weights) -> Iterator[onnx.NodeProto]:
    """Look the shortlist's vectors up now, so that they are a weight like any other.

    Other lookups read the table, in half precision, as an input: so all stages share one copy.
    """
    for node in nodes:
        if node.op_type == "Constant":
            weights[node.output[0]] = onnx.numpy_helper.to_array(node.attribute[0].t)
        elif node.op_type != "Gather" or node.input[0] != _EMBEDDINGS:
            yield node
        elif node.input[1] in weights:
            weights[node.output[0]] = weights[_EMBEDDINGS][weights[node.input[1]]]
        else:
            half = f"{node.output[0]}.half"
            yield onnx.helper.make_node("Gather", [TABLE, node.input[1]], [half])
            yield onnx.helper.make_node("Cast", [half], node.output, to=onnx.TensorProto.FLOAT)


def _fill(path: Path, weights: Weights, data: _DataFile) -> onnx.ModelProto:
    try:
        model = onnx.load(path, load_external_data=False)
    except DecodeError as error:
        raise ConceptweaveError(f"{path} is damaged: {error}") from error
    graph = model.graph
    nodes = list(quantise(list(_fold_lookups(list(graph.node), weights)), weights))
    needed = dict.fromkeys(name for node in nodes for name in node.input if name in weights)
    filled = onnx.helper.make_graph(
        nodes,
        graph.name,
        [
            onnx.helper.make_tensor_value_info(TABLE, onnx.TensorProto.FLOAT16, [None, None]),
            *(value for value in graph.input if value.name not in weights),
        ],
        # The exporter notes the shapes of its example, which are not those of other inputs.
        [
            onnx.helper.make_tensor_value_info(o.name, onnx.TensorProto.FLOAT, None)
            for o in graph.output
        ],
        [data.tensor(name, weights[name]) for name in needed],
    )
    opsets = [*model.opset_import, onnx.helper.make_opsetid("com.microsoft", 1)]
    return onnx.helper.make_model(filled, opset_imports=opsets, ir_version=model.ir_version)


def prepare(bundle: Bundle, folder: Path) -> None:
    """Fetch and check the base, merge the adapter into it, quantise, and write to `folder`."""
    progress.say(f"Preparing the model from {bundle.base.name}, once")
    bundle.base.tokenizer().save(str(folder / "tokenizer.json"))
    weights = {f"network.{name}": array for name, array in bundle.merged_weights().items()}
    np.save(folder / f"{TABLE}.npy", weights[_EMBEDDINGS].astype(np.float16))
    with (folder / _DATA).open("wb") as file:
        data = _DataFile(file)
        for stage in progress.track(STAGES, "Quantising", len(STAGES)):
            model = _fill(bundle.folder / f"{stage}.onnx", dict(weights), data)
            onnx.save(model, folder / f"{stage}.onnx")

"""Rewrites a graph's linear layers to run in int8, each row on a scale of its own.

ONNX Runtime's stock quantiser takes one scale for a whole batch, which would make a request's
sentence depend on its neighbours.
"""

from collections.abc import Iterator

import numpy as np
from onnx import NodeProto
from onnx.helper import make_node

from conceptweave.runtime.checkpoints import Weights

_WEIGHT_RANGE = 63  # seven bits: with eight, CPUs without VNNI saturate
_CONSTANTS: Weights = {
    "int8.last_axis": np.array([-1], np.int64),
    "int8.step": np.array(1 / 127, np.float32),
    "int8.tiny": np.array(1e-12, np.float32),
    "int8.zero_point": np.array(128, np.uint8),
}


def _quantise_rows(rows: str) -> Iterator[NodeProto]:
    yield make_node("Abs", [rows], [f"{rows}.abs"])
    yield make_node("ReduceMax", [f"{rows}.abs", "int8.last_axis"], [f"{rows}.peak"])
    yield make_node("Max", [f"{rows}.peak", "int8.tiny"], [f"{rows}.range"])
    yield make_node("Div", [rows, f"{rows}.range"], [f"{rows}.unit"])
    yield make_node(
        "QuantizeLinear", [f"{rows}.unit", "int8.step", "int8.zero_point"], [f"{rows}.int8"]
    )


def quantise(nodes: list[NodeProto], weights: Weights) -> Iterator[NodeProto]:
    """The graph's new `nodes`. What they need is added to `weights`."""
    weights |= _CONSTANTS
    done = set()
    for node in nodes:
        if node.op_type != "Gemm":
            yield node
            continue
        (rows, name, bias), (output,) = node.input, node.output
        scales = np.maximum(np.abs(weights[name]).max(1), 1e-12) / _WEIGHT_RANGE
        weights[f"{name}.int8"] = np.rint(weights[name] / scales[:, None]).astype(np.int8).T
        weights[f"{name}.scales"] = scales
        if rows not in done:
            done.add(rows)
            yield from _quantise_rows(rows)
        yield make_node(
            "MatMulIntegerToFloat",
            [f"{rows}.int8", f"{name}.int8", "int8.step", f"{name}.scales", "int8.zero_point"],
            [f"{output}.unscaled"],
            domain="com.microsoft",
        )
        yield make_node("Mul", [f"{output}.unscaled", f"{rows}.range"], [f"{output}.product"])
        yield make_node("Add", [f"{output}.product", bias], [output])

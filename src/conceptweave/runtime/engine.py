"""What runs a bundle's stages."""

from collections.abc import Sequence
from typing import Any, Protocol

from numpy.typing import NDArray
from tokenizers import Tokenizer

from conceptweave.errors import needs_extra
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.onnx_engine import OnnxEngine, prepared, usable_cores


class Engine(Protocol):
    """Stages take NumPy arrays or the engine's own, and return its own."""

    workers: int

    @property
    def tokenizer(self) -> Tokenizer: ...

    @property
    def for_batches(self) -> "Engine":
        """The engine that is quickest when `workers` threads each have batches to run."""

    def run(self, stage: str, *inputs: Any) -> Sequence[Any]: ...

    def zeros(self, *shape: int) -> Any: ...

    def to_numpy(self, array: Any) -> NDArray[Any]: ...


def open_engine(bundle: Bundle, device: str, threads: int | None = None) -> Engine:
    """`cpu` is ONNX Runtime in int8. `cpu-fp32`, `cuda` and `mps` are PyTorch in float32."""
    if device == "cpu":
        return OnnxEngine(prepared(bundle), threads=threads or usable_cores())
    with needs_extra("train", f"the device {device!r}"):
        from conceptweave.runtime.torch_engine import TorchEngine
    return TorchEngine(bundle, device)

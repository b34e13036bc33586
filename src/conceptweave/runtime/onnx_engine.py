"""The network's stages on ONNX Runtime, in int8, on the CPU."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from conceptweave import storage
from conceptweave.runtime.bundle import STAGES, Bundle

_PREPARED_VERSION = 1  # raise it when `prepare` changes, and every bundle is prepared again


def _prepared(bundle: Bundle) -> Path:
    def fill(folder: Path) -> None:
        from conceptweave.runtime.prepare import prepare

        prepare(bundle, folder)

    return storage.cached(f"models/{bundle.fingerprint()}-v{_PREPARED_VERSION}", fill)


class OnnxEngine:
    def __init__(self, bundle: Bundle) -> None:
        folder = _prepared(bundle)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        options = onnxruntime.SessionOptions()
        # Each stage has its own threads, and idle ones must not spin while another stage runs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False  # shapes change at every step
        self._sessions = {
            stage: onnxruntime.InferenceSession(
                folder / f"{stage}.onnx", options, ["CPUExecutionProvider"]
            )
            for stage in STAGES
        }

    def run(self, stage: str, *inputs: Any) -> Sequence[Any]:
        named = {f"input_{i}": array for i, array in enumerate(inputs)}
        return self._sessions[stage].run(None, named)

    def zeros(self, *shape: int) -> Any:
        return np.zeros(shape, np.float32)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray(array)

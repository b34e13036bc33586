"""The network's stages on ONNX Runtime, in int8, on the CPU."""

import os
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from conceptweave import storage
from conceptweave.errors import ConceptweaveError
from conceptweave.runtime.bundle import STAGES, TABLE, Bundle

_MAX_CORES = 4  # more workers would only wait for the interpreter lock
_PREPARED_VERSION = 4  # raise it when `prepare` changes, and every bundle is prepared again


def prepared(bundle: Bundle) -> Path:
    """The cache's folder for `bundle`, which the first call fills."""

    def fill(folder: Path) -> None:
        from conceptweave.runtime.prepare import prepare

        prepare(bundle, folder)

    return storage.cached(f"models/{bundle.fingerprint()}-v{_PREPARED_VERSION}", fill)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _MAX_CORES)


class OnnxEngine:
    """The `threads` are divided among the `workers` that may call it at once."""

    def __init__(self, folder: Path, *, threads: int, workers: int = 1) -> None:
        self._folder, self._threads, self.workers = folder, threads, workers

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._folder / "tokenizer.json"))

    @cached_property
    def _table(self) -> NDArray[np.float16]:
        return np.asarray(np.load(self._folder / f"{TABLE}.npy", mmap_mode="r"))

    @cached_property
    def for_batches(self) -> "OnnxEngine":
        """Whole batches side by side use the cores better than one batch split among them."""
        if self._threads == self.workers:
            return self
        return OnnxEngine(self._folder, threads=self._threads, workers=self._threads)

    @cached_property
    def _sessions(self) -> dict[str, onnxruntime.InferenceSession]:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads // self.workers
        # Each stage has its own threads, and idle ones must not spin while another stage runs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False  # shapes change at every step
        try:
            return {
                stage: onnxruntime.InferenceSession(
                    self._folder / f"{stage}.onnx", options, ["CPUExecutionProvider"]
                )
                for stage in STAGES
            }
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ConceptweaveError(
                f"cannot open {self._folder}; delete it and run again: {error}"
            ) from error

    def run(self, stage: str, *inputs: Any) -> Sequence[Any]:
        named = {f"input_{i}": array for i, array in enumerate(inputs)}
        return self._sessions[stage].run(None, named | {TABLE: self._table})

    def zeros(self, *shape: int) -> Any:
        return np.zeros(shape, np.float32)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray(array)

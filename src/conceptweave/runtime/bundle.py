"""A model bundle: `bundle.json`, `adapter.safetensors` and one weightless ONNX graph a stage."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from conceptweave.errors import ConceptweaveError
from conceptweave.knowledge.method import Method
from conceptweave.knowledge.selection import Prior
from conceptweave.runtime.base_model import BaseModel
from conceptweave.runtime.checkpoints import NetworkConfig, Weights
from conceptweave.storage import ASSETS, read_manifest, sha256

FORMAT = 1
MANIFEST, ADAPTER = "bundle.json", "adapter.safetensors"
STAGES = ("encode_paths", "encode", "embed_extras", "step")


@dataclass(frozen=True, kw_only=True)
class Bundle:
    """`shortlist` holds the pieces that the model may always write; `prior` selects its paths."""

    folder: Path
    base: BaseModel
    network: NetworkConfig
    method: Method
    prior: Prior
    shortlist: list[int]

    @classmethod
    def open(cls, model: str | os.PathLike[str]) -> "Bundle":
        folder = ASSETS / "model" if model == "default" else Path(model).expanduser()
        manifest = read_manifest(folder / MANIFEST, kind="model bundle", version=FORMAT)
        try:
            return cls(
                folder=folder,
                base=BaseModel(**manifest["base"]),
                network=NetworkConfig(**manifest["network"]),
                method=Method(**manifest["method"]),
                prior=Prior(**manifest["prior"]),
                shortlist=manifest["shortlist"],
            )
        except (KeyError, TypeError) as error:
            raise ConceptweaveError(f"{folder / MANIFEST} is damaged: {error!r}") from error

    @cached_property
    def shortlist_set(self) -> frozenset[int]:
        return frozenset(self.shortlist)

    def write_manifest(self) -> None:
        fields = {"format": FORMAT} | asdict(self)
        del fields["folder"]
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items())
        (self.folder / MANIFEST).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")

    def fingerprint(self) -> str:
        """Differs between any two bundles that could write differently."""
        names = (MANIFEST, ADAPTER, *(f"{stage}.onnx" for stage in STAGES))
        hashes = "".join(sha256(self.folder / name) for name in names)
        return hashlib.sha256(hashes.encode()).hexdigest()[:24]

    def adapter(self) -> Weights:
        try:
            tensors = load_file(self.folder / ADAPTER)
        except SafetensorError as error:
            raise ConceptweaveError(f"{self.folder / ADAPTER} is damaged: {error}") from error
        return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}

    def merged_weights(self) -> Weights:
        """The base's tensors, with each low-rank pair added and every other tensor put in place."""
        adapter = self.adapter()
        weights = self.base.weights()
        for name, tensor in adapter.items():
            layer, _, kind = name.rpartition(".")
            if kind == "lora_up":
                weights[f"{layer}.weight"] += tensor @ adapter[f"{layer}.lora_down"]
            elif kind != "lora_down":
                weights[name] = tensor
        return weights

"""A model bundle: `bundle.json`, `adapter.safetensors` and one weightless ONNX graph a stage."""

import json
import os
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from conceptweave.errors import ConceptweaveError
from conceptweave.knowledge.method import Method
from conceptweave.knowledge.selection import Prior
from conceptweave.runtime.base_model import BaseModel
from conceptweave.runtime.checkpoints import NetworkConfig, Weights, keep_layers
from conceptweave.runtime.source import END_ROLE, ROLES
from conceptweave.storage import ASSETS, fingerprint, read_manifest

FORMAT = 2
MANIFEST, ADAPTER = "bundle.json", "adapter.safetensors"
STAGES = ("encode_paths", "encode", "embed_extras", "step")
TABLE = "embeddings"  # in a prepared model, a file and an input of every stage
SHIPPED = {
    "small": ASSETS / "small-model",
    "medium": ASSETS / "model",
    "default": ASSETS / "model",
    "large": ASSETS / "large-model",
}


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
        folder = SHIPPED[str(model)] if model in SHIPPED else Path(model).expanduser()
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
        return fingerprint(self.folder / name for name in names)

    def adapter(self) -> Weights:
        try:
            tensors = load_file(self.folder / ADAPTER)
        except SafetensorError as error:
            raise ConceptweaveError(f"{self.folder / ADAPTER} is damaged: {error}") from error
        if (roles := tensors.get("roles.weight")) is not None:
            # Format 1 lacks the last few roles, which are all kinds of the closing one.
            tensors["roles.weight"] = roles[
                [i if i < len(roles) else END_ROLE for i in range(ROLES)]
            ]
        return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}

    def biases_for(self, shortlist: list[int]) -> NDArray[np.float32]:
        """The learned biases, for another shortlist."""
        biases = dict(zip(self.shortlist, self.adapter()["shortlist_bias"], strict=True))
        return np.array([biases.get(piece, 0) for piece in shortlist], np.float32)

    def base_weights(self) -> Weights:
        return keep_layers(self.base.weights(), self.network.kept_layers)

    def merged_weights(self) -> Weights:
        """The base's tensors, with each low-rank pair added and every other tensor put in place."""
        adapter = self.adapter()
        weights = self.base_weights()
        for name, tensor in adapter.items():
            layer, _, kind = name.rpartition(".")
            if kind == "lora_up":
                weights[f"{layer}.weight"] += tensor @ adapter[f"{layer}.lora_down"]
            elif kind != "lora_down":
                weights[name] = tensor
        return weights

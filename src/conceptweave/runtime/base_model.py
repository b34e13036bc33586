"""The pretrained model that a bundle adapts."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from safetensors import safe_open
from tokenizers import BertWordPieceTokenizer, Tokenizer

from conceptweave.errors import ConceptweaveError, needs_extra
from conceptweave.runtime.checkpoints import NetworkConfig, Weights, read_config, read_weights
from conceptweave.storage import sha256

# Each file, with the older one that UniLM's checkpoints have in its place.
_FILES = {"model.safetensors": "pytorch_model.bin", "tokenizer.json": "vocab.txt"}


class _NoSuchFileError(ConceptweaveError):
    pass


def _load(path: Path) -> Weights:
    """The file is mapped anew for each tensor, or it would be in memory twice."""
    opened: Callable[[], Any] = partial(safe_open, path, "numpy")
    names = opened().keys()
    return {name: opened().get_tensor(name) for name in names}


@dataclass(frozen=True, slots=True)
class BaseModel:
    """A Hugging Face hub name or a folder, and the hashes that its files must have."""

    name: str
    revision: str | None = None
    hashes: Mapping[str, str] = field(default_factory=dict)

    def pinned(self) -> "BaseModel":
        """This model, tied to the files that it has now."""
        hashes = {}
        for name, older in _FILES.items():
            try:
                hashes[name] = sha256(self._file(name))
            except _NoSuchFileError:
                hashes[older] = sha256(self._file(older))
        if Path(self.name).is_dir():
            return BaseModel(str(Path(self.name).resolve()), None, hashes)
        return replace(self, revision=self._file("config.json").parent.name, hashes=hashes)

    def config(self) -> NetworkConfig:
        return read_config(json.loads(self._file("config.json").read_bytes()), self.tokenizer())

    def tokenizer(self) -> Tokenizer:
        if "vocab.txt" not in self.hashes:
            return Tokenizer.from_file(str(self._file("tokenizer.json")))
        pieces = self._file("vocab.txt")
        is_cased = "\nA\n" in pieces.read_text("utf-8")
        return Tokenizer.from_str(
            BertWordPieceTokenizer(str(pieces), lowercase=not is_cased).to_str()
        )

    def weights(self) -> Weights:
        if "pytorch_model.bin" not in self.hashes:
            return read_weights(_load(self._file("model.safetensors")))
        with needs_extra("train", "reading pytorch_model.bin"):
            import torch
        tensors = torch.load(self._file("pytorch_model.bin"), map_location="cpu", weights_only=True)
        return read_weights({name: tensor.float().numpy() for name, tensor in tensors.items()})

    def _file(self, name: str) -> Path:
        path = Path(self.name, name) if Path(self.name).is_dir() else self._download(name)
        if not path.is_file():
            raise _NoSuchFileError(f"the base model {self.name} has no {name}")
        if name in self.hashes and sha256(path) != self.hashes[name]:
            raise ConceptweaveError(
                f"{path} is not the file that this model was trained on: its hash differs. "
                "If it is a damaged download, delete it and run again"
            )
        return path

    def _download(self, name: str) -> Path:
        from huggingface_hub import errors, hf_hub_download

        try:
            return Path(hf_hub_download(self.name, name, revision=self.revision))
        except errors.RemoteEntryNotFoundError as error:
            raise _NoSuchFileError(f"the base model {self.name} has no {name}") from error
        except Exception as error:  # the hub's errors share no base class with its HTTP client's
            raise ConceptweaveError(
                f"could not get {name} of the base model {self.name} from the Hugging Face hub, "
                f"which the first run needs: {error}"
            ) from error

"""The pretrained model that a bundle adapts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors.numpy import load_file

from conceptweave.errors import ConceptweaveError
from conceptweave.storage import sha256

Weights = dict[str, NDArray[Any]]
_PINNED_FILES = ("model.safetensors", "tokenizer.json")


@dataclass(frozen=True, slots=True)
class BaseModel:
    """A Hugging Face hub name or a folder, and the hashes that its files must have."""

    name: str
    revision: str | None = None
    hashes: Mapping[str, str] = field(default_factory=dict)

    def pinned(self) -> "BaseModel":
        """This model, tied to the files that it has now."""
        hashes = {name: sha256(self.file(name)) for name in _PINNED_FILES}
        if Path(self.name).is_dir():
            return BaseModel(str(Path(self.name).resolve()), None, hashes)
        return replace(self, revision=self.file("config.json").parent.name, hashes=hashes)

    def file(self, name: str) -> Path:
        path = Path(self.name, name) if Path(self.name).is_dir() else self._download(name)
        if name in self.hashes and sha256(path) != self.hashes[name]:
            raise ConceptweaveError(
                f"{path} is not the file that this model was trained on: its hash differs. "
                "If it is a damaged download, delete it and run again"
            )
        return path

    def _download(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.name, name, revision=self.revision))
        except Exception as error:  # the hub's errors share no base class with its HTTP client's
            raise ConceptweaveError(
                f"could not get {name} of the base model {self.name} from the Hugging Face hub, "
                f"which the first run needs: {error}"
            ) from error

    def weights(self) -> Weights:
        tensors = load_file(self.file("model.safetensors"))
        return {name.removeprefix("model."): tensor for name, tensor in tensors.items()}

"""Finds CommonGen's training and dev files in a folder, or downloads them."""

import json
from collections import defaultdict
from pathlib import Path

from conceptweave import progress, storage
from conceptweave.errors import ConceptweaveError

_DATASET = "allenai/common_gen"
_SPLITS = {"train": "train", "dev": "validation"}


def _download(folder: Path) -> None:
    """The hub has a row for each sentence. They are regrouped by concept set."""
    import pyarrow.parquet
    from huggingface_hub import HfApi

    progress.say(f"Downloading {_DATASET} from the Hugging Face hub, once")
    hub = HfApi()
    try:
        names = [
            n for n in hub.list_repo_files(_DATASET, repo_type="dataset") if n.endswith(".parquet")
        ]
        files = {
            ours: [
                hub.hf_hub_download(_DATASET, n, repo_type="dataset")
                for n in sorted(names)
                if theirs in n
            ]
            for ours, theirs in _SPLITS.items()
        }
    except Exception as error:  # the hub's errors share no base class with its HTTP client's
        raise ConceptweaveError(f"could not download {_DATASET}: {error}") from error
    for split, paths in files.items():
        scenes = defaultdict(list)
        for row in (row for path in paths for row in pyarrow.parquet.read_table(path).to_pylist()):
            scenes[tuple(row["concepts"])].append(row["target"])
        if not scenes:
            raise ConceptweaveError(f"{_DATASET} has no {_SPLITS[split]} split in Parquet")
        rows = (json.dumps({"concepts": key, "scene": scene}) for key, scene in scenes.items())
        (folder / f"{split}.jsonl").write_text("\n".join(rows) + "\n", "utf-8")


def find_commongen(data: str) -> tuple[Path, Path]:
    """The training and dev files of the folder `data`; the name `commongen` downloads them."""
    is_name = data == "commongen" and not Path(data).is_dir()
    folder = storage.cached("datasets/commongen", _download) if is_name else Path(data).expanduser()

    def find(split: str) -> Path:
        for path in (folder / f"{split}.jsonl", folder / f"commongen.{split}.jsonl"):
            if path.is_file():
                return path
        raise ConceptweaveError(f"{folder} has no {split}.jsonl or commongen.{split}.jsonl")

    return find("train"), find("dev")

"""Where things are kept, and how a folder comes to exist either whole or not at all."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from conceptweave.errors import ConceptweaveError

ASSETS = Path(__file__).parent / "assets"
_LISTING = "files.txt"


def cache_folder() -> Path:
    return Path(os.environ.get("CONCEPTWEAVE_CACHE") or platformdirs.user_cache_dir("conceptweave"))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def refuse_if_used(folder: Path) -> None:
    if folder.resolve() == Path.cwd():
        raise ConceptweaveError("the output cannot be the current folder; name a new one")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConceptweaveError(f"{folder} already exists; remove it or choose another output")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for any other process that is writing `folder`."""
    from filelock import FileLock

    locks = cache_folder() / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    with FileLock(locks / hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:24]):
        yield


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty draft that becomes `folder` if the block succeeds. Call it under `locked`."""
    folder = folder.resolve()
    refuse_if_used(folder)
    draft = folder.with_name(f".{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)  # left by a killed run
    draft.mkdir(parents=True)
    try:
        yield draft
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_whole(path: Path, text: str) -> None:
    """A killed run leaves `path` as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text, "utf-8")
    draft.replace(path)


def _is_whole(folder: Path) -> bool:
    """Disk cleaners delete single files, so each cached folder lists its own."""
    listing = folder / _LISTING
    return listing.exists() and all(
        (folder / name).exists() for name in listing.read_text().split()
    )


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, which `fill` writes once however many processes ask."""
    folder = cache_folder() / name
    if not _is_whole(folder):
        with locked(folder):
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                with staged(folder) as draft:
                    fill(draft)
                    (draft / _LISTING).write_text("\n".join(os.listdir(draft)))
    return folder


def read_manifest(path: Path, *, kind: str, version: int) -> dict[str, Any]:
    """The JSON file that describes a stored `kind` of folder, if this release can read it."""
    if not path.is_file():
        raise ConceptweaveError(f"{path.parent} is not a {kind}: it has no {path.name}")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = manifest["format"] > version
    except (ValueError, KeyError, TypeError) as error:
        raise ConceptweaveError(f"{path} is damaged: {error}") from error
    if is_newer:
        raise ConceptweaveError(
            f"{path.parent} is a {kind} of format {manifest['format']}, and this release reads "
            f"up to {version}; upgrade conceptweave"
        )
    return manifest

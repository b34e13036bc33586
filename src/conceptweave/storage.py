"""Where things are kept, and how a folder comes to exist either whole or not at all."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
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


def fingerprint(paths: Iterable[Path]) -> str:
    """Differs if any of the files does."""
    return hashlib.sha256("".join(map(sha256, paths)).encode()).hexdigest()[:24]


def path_key(path: Path) -> str:
    """A file name that stands for `path`, however it is spelled."""
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:24]


def refuse_if_used(folder: Path) -> None:
    if folder.resolve() == Path.cwd():
        raise ConceptweaveError("the output cannot be the current folder; name a new one")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConceptweaveError(f"{folder} already exists; remove it or choose another output")


@contextmanager
def locked(target: Path, *, wait: bool = True) -> Iterator[None]:
    """Keep other processes from writing `target`, and either `wait` for one that is, or fail."""
    from filelock import FileLock, Timeout

    locks = cache_folder() / "locks"
    lock = FileLock(locks / path_key(target))
    try:
        locks.mkdir(parents=True, exist_ok=True)
        held = lock.acquire(blocking=wait)
    except Timeout as error:
        raise ConceptweaveError(f"another process is writing {target}") from error
    except OSError as error:
        raise ConceptweaveError(
            f"cannot write to the cache folder {cache_folder()} ({error.strerror}); "
            "set CONCEPTWEAVE_CACHE to one that can be written"
        ) from error
    with held:
        yield


@contextmanager
def writing(target: Path, cure: str = "run the command again") -> Iterator[None]:
    """A write that fails part of the way names no file, and may not even name its cause."""
    try:
        yield
    except OSError as error:
        if error.filename:
            raise
        raise ConceptweaveError(
            f"could not write {target}: {error}. If its disk is full, make room and {cure}"
        ) from error


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty draft that becomes `folder` if the block succeeds. Call it under `locked`."""
    folder = folder.resolve()
    refuse_if_used(folder)
    draft = folder.with_name(f".{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)  # left by a killed run
    draft.mkdir(parents=True)
    try:
        with writing(folder):
            yield draft
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Yield a file to write, which then replaces `path`. A killed run leaves `path` as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        with writing(path):
            yield draft
            with draft.open("ab") as file:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with drafted(path) as draft:
        draft.write_text(text, "utf-8")


def _sizes(folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if not path.name.startswith((".", _LISTING)))
    return "".join(f"{path.name} {path.stat().st_size}\n" for path in files)


def _is_whole(folder: Path) -> bool:
    """Disk cleaners delete single files and crashes cut them, so a folder lists its own."""
    listing = folder / _LISTING
    return listing.exists() and listing.read_bytes() == _sizes(folder).encode()


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, which `fill` writes once however many processes ask."""
    folder = cache_folder() / name
    if not _is_whole(folder):
        with locked(folder):
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                with staged(folder) as draft:
                    fill(draft)
                    (draft / _LISTING).write_bytes(_sizes(draft).encode())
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

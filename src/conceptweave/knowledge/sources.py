"""From what `--graph` names to an open index."""

import hashlib
import os
from pathlib import Path

from conceptweave import storage
from conceptweave.errors import ConceptweaveError
from conceptweave.knowledge import conceptnet
from conceptweave.knowledge.store import FORMAT, Graph, write_graph
from conceptweave.knowledge.triples import read_triples


def _index(source: Path, folder: Path) -> None:
    """ConceptNet also calls its dump a CSV, but its relations are addresses between tabs."""
    with source.open("rb") as file:
        is_dump = source.suffix.lower() == ".gz" or b"\t/r/" in file.read(4096)
    read = conceptnet.read_dump if is_dump else read_triples
    write_graph(read(source), folder, steers=not is_dump)


def build_graph(source: Path, output: Path) -> Graph:
    with storage.locked(output), storage.staged(output) as draft:
        _index(source, draft)
    return Graph(output)


def _index_official(folder: Path) -> None:
    dump = conceptnet.download(storage.cache_folder() / "downloads")
    write_graph(conceptnet.read_dump(dump), folder)
    dump.unlink()


def open_graph(source: str | os.PathLike[str] | None) -> Graph | None:
    """Open `embedded`, `conceptnet`, an index folder or a file. `none` gives no graph."""
    if source is None or source == "none":
        return None
    if source == "embedded":
        return Graph(storage.ASSETS / "graph")
    if source == "conceptnet":
        return Graph(storage.cached(f"graphs/conceptnet-5.7-v{FORMAT}", _index_official))
    path = Path(source).expanduser()
    if path.is_dir():
        return Graph(path)
    if not path.is_file():
        raise ConceptweaveError(
            f"there is no graph {str(source)!r}: give embedded, conceptnet, none, "
            "an index folder, a CSV of triples or a ConceptNet dump"
        )
    stat = path.stat()
    identity = repr((FORMAT, path.resolve(), stat.st_size, stat.st_mtime_ns))
    name = f"graphs/{hashlib.sha256(identity.encode()).hexdigest()[:24]}"
    return Graph(storage.cached(name, lambda draft: _index(path, draft)))

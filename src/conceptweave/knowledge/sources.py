"""From what `--graph` names to an open index."""

import hashlib
import os
from pathlib import Path

from conceptweave import storage
from conceptweave.errors import ConceptweaveError
from conceptweave.knowledge import conceptnet
from conceptweave.knowledge.store import FORMAT, Graph, write_graph


def build_graph(dump: Path, output: Path) -> Graph:
    with storage.locked(output), storage.staged(output) as draft:
        write_graph(conceptnet.read_dump(dump), draft)
    return Graph(output)


def _index_official(folder: Path) -> None:
    dump = conceptnet.download(storage.cache_folder() / "downloads")
    write_graph(conceptnet.read_dump(dump), folder)
    dump.unlink()


def open_graph(source: str | os.PathLike[str] | None) -> Graph | None:
    """Open `embedded`, `conceptnet`, an index folder or a dump. `none` gives no graph."""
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
            "an index folder or a ConceptNet dump"
        )
    stat = path.stat()
    identity = repr((FORMAT, path.resolve(), stat.st_size, stat.st_mtime_ns))
    name = f"graphs/{hashlib.sha256(identity.encode()).hexdigest()[:24]}"
    return Graph(storage.cached(name, lambda draft: write_graph(conceptnet.read_dump(path), draft)))

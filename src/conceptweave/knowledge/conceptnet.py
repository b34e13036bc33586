"""Reads the English edges of a ConceptNet assertions dump, and fetches the official one."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from conceptweave import progress
from conceptweave.errors import ConceptweaveError
from conceptweave.knowledge.store import Assertion

URL = "https://s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz"
SHA256 = "accd65fe94038584295574ddc26e1500c1919c8c4532bf771811cafd0948af7e"

# Nine lines in ten are not English, so whole blocks are searched rather than split into lines.
_NODE = rb"/c/en/([^/\t\n]+)(?:/([nvasr])(?=[/\t]))?[^\t\n]*\t"
_EDGE = re.compile(rb"\t/r/([^\t\n]+)\t" + _NODE + _NODE + rb'(?:.*"weight": *([-+.\deE]+))?')
_POS = {b"": "", b"n": "N", b"v": "V", b"a": "ADJ", b"s": "ADJ", b"r": "ADV"}
_BLOCK = 1 << 20


def _blocks(path: Path) -> Iterator[bytes]:
    """The dump's text, in blocks of whole lines."""
    with path.open("rb") as raw, progress.bar(f"Indexing {path.name}", path.stat().st_size) as step:
        text = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
        done, last = 0, b"}"
        while block := text.read(_BLOCK) + text.readline(_BLOCK):
            yield block
            last = block[-80:].rstrip() or last
            step(raw.tell() - done)
            done = raw.tell()
        if not last.endswith(b"}"):
            raise EOFError("its last line is not a whole assertion")


def read_dump(path: Path) -> Iterator[Assertion]:
    found = False
    try:
        for block in _blocks(path):
            for relation, start, start_pos, end, end_pos, weight in _EDGE.findall(block):
                found = True
                yield Assertion(
                    start.decode().replace("_", " "),
                    relation.decode(),
                    end.decode().replace("_", " "),
                    float(weight or 1),
                    _POS[start_pos],
                    _POS[end_pos],
                )
    except (EOFError, gzip.BadGzipFile, zlib.error, ValueError) as error:
        raise ConceptweaveError(f"{path} is cut short or not a ConceptNet dump: {error}") from error
    if not found:
        raise ConceptweaveError(
            f"{path} has no English edges; a ConceptNet dump has five tab-separated columns"
        )


def download(folder: Path) -> Path:
    """The official dump, fetched into `folder` unless it is already there."""
    import pooch

    progress.say("Downloading ConceptNet 5.7 (498 MB, CC BY-SA 4.0), once")
    try:
        return Path(
            pooch.retrieve(URL, f"sha256:{SHA256}", Path(URL).name, folder, progressbar=True)
        )
    except (OSError, ValueError) as error:
        raise ConceptweaveError(f"could not download {URL}: {error}") from error

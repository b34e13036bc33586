"""The table of English lemmas and their real inflections."""

import gzip
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from conceptweave.storage import ASSETS


class Entry(NamedTuple):
    """`uses` is how often the lemma was attested in this part of speech."""

    lemma: str
    pos: str
    uses: int
    inflections: tuple[str, ...]


class Lexicon:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._readings: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            for word in (entry.lemma, *entry.inflections):
                self._readings[word].append(entry)

    def readings(self, word: str, pos: str = "") -> list[Entry]:
        """The entries that have `word` as their lemma or as an inflection."""
        return [entry for entry in self._readings.get(word, ()) if pos in ("", entry.pos)]

    def entry(self, lemma: str, pos: str) -> Entry | None:
        return next((entry for entry in self.readings(lemma, pos) if entry.lemma == lemma), None)

    def likeliest(self, word: str, pos: str = "") -> Entry | None:
        return max(self.readings(word, pos), key=lambda entry: entry.uses, default=None)

    def lemma(self, word: str, pos: str = "") -> str:
        entry = self.likeliest(word, pos)
        return entry.lemma if entry else word


def write_lexicon(entries: Iterable[Entry], path: Path) -> None:
    rows = ("\t".join((e.lemma, e.pos, str(e.uses), *e.inflections)) for e in entries)
    path.write_bytes(gzip.compress("\n".join(rows).encode(), mtime=0))


def read_lexicon(path: Path) -> Lexicon:
    rows = (line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().split("\n"))
    return Lexicon(Entry(row[0], row[1], int(row[2]), tuple(row[3:])) for row in rows)


@cache
def shipped_lexicon() -> Lexicon:
    return read_lexicon(ASSETS / "lexicon.tsv.gz")

"""The table of English lemmas and their real inflections."""

import gzip
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from conceptweave.storage import ASSETS


class Entry(NamedTuple):
    """`uses` is how often the lemma was attested in this part of speech."""

    lemma: str
    pos: str
    uses: int
    inflections: tuple[str, ...]


def _parse(line: str) -> Entry:
    lemma, pos, uses, *inflections = line.split("\t")
    return Entry(lemma, pos, int(uses), tuple(inflections))


class Lexicon:
    """Entries stay text until asked for, which is quick to load and spares the collector."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines: dict[str, str] = {}
        for line in lines:
            fields = line.split("\t")
            for word in (fields[0], *fields[3:]):
                self._lines[word] = f"{self._lines[word]}\n{line}" if word in self._lines else line
        self.readings = lru_cache(maxsize=16384)(self._readings)
        self.lemma = lru_cache(maxsize=16384)(self._lemma)

    def _readings(self, word: str, pos: str = "") -> tuple[Entry, ...]:
        """The entries that have `word` as their lemma or as an inflection."""
        entries = map(_parse, self._lines.get(word, "").splitlines())
        return tuple(entry for entry in entries if pos in ("", entry.pos))

    def entry(self, lemma: str, pos: str) -> Entry | None:
        return next((entry for entry in self.readings(lemma, pos) if entry.lemma == lemma), None)

    def likeliest(self, word: str, pos: str = "") -> Entry | None:
        return max(self.readings(word, pos), key=lambda entry: entry.uses, default=None)

    def _lemma(self, word: str, pos: str = "") -> str:
        entry = self.likeliest(word, pos)
        return entry.lemma if entry else word


def write_lexicon(entries: Iterable[Entry], path: Path) -> None:
    rows = ("\t".join((e.lemma, e.pos, str(e.uses), *e.inflections)) for e in entries)
    path.write_bytes(gzip.compress("\n".join(rows).encode(), mtime=0))


def read_lexicon(path: Path) -> Lexicon:
    return Lexicon(gzip.decompress(path.read_bytes()).decode().split("\n"))


@cache
def shipped_lexicon() -> Lexicon:
    return read_lexicon(ASSETS / "lexicon.tsv.gz")

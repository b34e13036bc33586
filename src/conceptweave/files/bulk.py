"""A job: every row of an input, answered and written."""

import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice, tee
from pathlib import Path
from typing import IO, Any, NamedTuple

from conceptweave import progress, storage
from conceptweave.errors import ConceptweaveError
from conceptweave.files.journal import Journal
from conceptweave.files.requests import Entry, read_requests
from conceptweave.files.results import Answer
from conceptweave.files.rows import TableHints
from conceptweave.files.writers import STREAMED, Format, write_file, write_stream
from conceptweave.generator import Generator
from conceptweave.request import Options
from conceptweave.result import Result


class Counts(NamedTuple):
    done: int
    failed: int


class _Snapshot:
    """Entries, parsed once and kept in a nameless `file` that only this process writes."""

    def __init__(self, entries: Iterable[Entry], file: IO[bytes]) -> None:
        self._file, self.size = file, 0
        for entry in entries:
            pickle.dump(entry, file)
            self.size += 1

    def __iter__(self) -> Iterator[Entry]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self.size))


@dataclass(frozen=True, kw_only=True)
class Bulk:
    """`source` is a file, or a single request. `report` hears of each result and its line."""

    source: Path | Entry
    hints: TableHints
    generator: Callable[[], Generator]  # called late, so that bad input is refused first
    options: Options
    form: Format
    explain: bool
    report: Callable[[int, Result], None]

    def _entries(self, source: Path | Entry) -> Iterator[Entry]:
        return iter([source]) if isinstance(source, Entry) else read_requests(source, self.hints)

    def _answers(self, entries: Iterable[Entry]) -> Iterator[tuple[Entry, Answer]]:
        entries, ahead = tee(entries)
        results = self.generator().generate_many((e.request for e in ahead), **self.options)
        for entry, result in zip(entries, results, strict=True):
            self.report(entry.line, result)
            yield entry, Answer.of(result, explain=self.explain)

    def print(self) -> Counts:
        """Write to standard output, row by row if the format allows."""
        if self.form not in STREAMED:
            with tempfile.TemporaryDirectory() as folder:
                counts = self.write(output := Path(folder, "output"))
                with output.open(encoding="utf-8-sig", newline="") as file:
                    shutil.copyfileobj(file, sys.stdout)
            return counts
        done = failed = 0
        for entry, answer in self._answers(self._entries(self.source)):
            record = [(entry.fields, answer)]
            write_stream(record.copy, sys.stdout, self.form, one_line=isinstance(self.source, Path))
            done, failed = done + 1, failed + bool(answer.result["error"])
        return Counts(done, failed)

    def _rereadable(self, stack: ExitStack) -> Path | Entry:
        """A pipe can be read only once, so it is copied."""
        if isinstance(source := self.source, Entry) or source.is_file():
            return source
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), source.name)
        pipe = sys.stdin.buffer if str(source) == "-" else stack.enter_context(source.open("rb"))
        with copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        return copy

    def write(self, output: Path, *, resume: bool = False, overwrite: bool = False) -> Counts:
        """The output appears when it is whole. Until then, a journal beside it keeps the work."""
        with ExitStack() as stack:
            source = self._rereadable(stack)
            identity = _identity(source)
            entries = _Snapshot(
                self._entries(source), stack.enter_context(tempfile.TemporaryFile())
            )
            if _identity(source) != identity:
                raise ConceptweaveError(
                    f"{source} changed while it was read; run the command again"
                )
            settings = (sorted(self.options.items()), self.hints, self.explain)
            job = {"input": identity, "settings": repr(settings)}
            journal = Journal(output, job | self.generator().identity())
            if any(_is_same(self.source, path) for path in (output, journal.path)):
                raise ConceptweaveError(f"writing {output} would replace the input; name another")
            stack.enter_context(journal.opened(resume=resume, overwrite=overwrite))
            if not journal.is_finished:
                rest = self._answers(islice(entries, journal.done, None))
                if is_file := isinstance(source, Path):
                    rest = progress.track(rest, f"Writing {output}", entries.size - journal.done)
                journal.extend(answer for _, answer in rest)

                def records() -> Iterator[tuple[dict[str, Any], Answer]]:
                    return zip((entry.fields for entry in entries), journal.answers(), strict=True)

                journal.finish(
                    lambda draft: write_file(records, draft, self.form, one_line=is_file)
                )
        return Counts(journal.done, journal.failed)


def _identity(source: Path | Entry) -> str:
    return storage.sha256(source) if isinstance(source, Path) else repr(source)


def _is_same(source: Path | Entry, written: Path) -> bool:
    if isinstance(source, Entry) or not written.exists():
        return False
    read = os.stat(sys.stdin.fileno() if str(source) == "-" else source)
    return os.path.samestat(read, written.stat())

"""A job: every row of an input, answered and written."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple

from conceptweave import progress, storage
from conceptweave.errors import ConceptweaveError
from conceptweave.files.journal import Journal
from conceptweave.files.requests import Entry, read_requests
from conceptweave.files.results import Answer
from conceptweave.files.rows import Layout
from conceptweave.files.writers import STREAMED, Format, write_file, write_stream
from conceptweave.generator import Generator
from conceptweave.request import Options
from conceptweave.result import Result


class Counts(NamedTuple):
    done: int
    failed: int


@dataclass(frozen=True, kw_only=True)
class Bulk:
    """`source` is a file, or a single request. `report` hears of each result and its line."""

    source: Path | Entry
    layout: Layout
    generator: Callable[[], Generator]  # called late, so that bad input is refused first
    options: Options
    form: Format
    explain: bool
    report: Callable[[int, Result], None]

    def _entries(self, source: Path | Entry) -> Iterator[Entry]:
        return iter([source]) if isinstance(source, Entry) else read_requests(source, self.layout)

    def _answers(self, entries: Iterable[Entry]) -> Iterator[tuple[Entry, Answer]]:
        entries, ahead = tee(entries)
        results = self.generator().generate_many((e.request or () for e in ahead), **self.options)
        for entry, found in zip(entries, results, strict=True):
            result = Result(error=entry.error) if entry.error else found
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
        if isinstance(self.source, Path) and output.exists() and _is_same(self.source, output):
            raise ConceptweaveError(f"the output {output} is the input; choose another name")
        with ExitStack() as stack:
            source = self._rereadable(stack)
            identity, total = _identity(source), sum(1 for _ in self._entries(source))
            settings = (sorted(self.options.items()), self.layout, self.explain)
            job = {"input": identity, "settings": repr(settings)}
            journal = Journal(output, job | self.generator().identity())
            stack.enter_context(journal.opened(resume=resume, overwrite=overwrite))
            if not journal.is_finished:
                rest = self._answers(islice(self._entries(source), journal.done, None))
                if isinstance(source, Path):
                    rest = progress.track(rest, f"Writing {output}", total - journal.done)
                journal.extend(answer for _, answer in rest)
                if _identity(source) != identity:
                    raise ConceptweaveError(f"{source} changed while the job ran")
                journal.finish(lambda draft: self._write(source, journal, draft))
        return Counts(journal.done, journal.failed)

    def _write(self, source: Path | Entry, journal: Journal, path: Path) -> None:
        write_file(
            lambda: zip((e.fields for e in self._entries(source)), journal.answers(), strict=True),
            path,
            self.form,
            one_line=isinstance(source, Path),
        )


def _identity(source: Path | Entry) -> str:
    return storage.sha256(source) if isinstance(source, Path) else repr(source)


def _is_same(source: Path, output: Path) -> bool:
    is_stdin = str(source) == "-"
    return os.path.samestat(os.stat(sys.stdin.fileno() if is_stdin else source), output.stat())

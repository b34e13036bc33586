"""Keeps a job's answers as they come, so that it can be resumed and its output written whole.

`OUTPUT.partial` has a line that identifies the job, then one line for each row done.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from conceptweave import storage
from conceptweave.errors import ConceptweaveError
from conceptweave.files.results import Answer

FORMAT = 1


class Journal:
    """`job` identifies the input and the settings. `done` and `failed` count rows."""

    def __init__(self, output: Path, job: dict[str, str]) -> None:
        self.output, self.done, self.failed = output.resolve(), 0, 0
        self.is_finished = False
        self._job = {"conceptweave_journal": str(FORMAT), **job}
        self._path = self.output.with_name(f"{self.output.name}.partial")
        name = hashlib.sha256(os.fsencode(self.output)).hexdigest()[:24]
        self._receipt = storage.cache_folder() / "receipts" / name

    def _check_job(self, earlier: object) -> None:
        if not isinstance(earlier, dict) or "conceptweave_journal" not in earlier:
            raise ConceptweaveError(f"{self._path} is not a job's journal; move it away")
        if changed := [key for key, value in self._job.items() if earlier.get(key) != value]:
            raise ConceptweaveError(
                f"cannot resume {self.output}, since its {' and '.join(changed)} changed; "
                "restore that, or start again with --overwrite"
            )

    def _recover(self) -> None:
        """Count the whole lines, and cut off what a kill or a full disk left after them."""
        with self._path.open("r+b") as file:
            try:
                self._check_job(json.loads(file.readline()))
            except ValueError:
                self._check_job(None)
            end = file.tell()
            with suppress(ValueError):
                while (line := file.readline()).endswith(b"\n"):
                    self._count(Answer(*json.loads(line)))
                    end = file.tell()
            file.truncate(end)

    def _recall(self) -> bool:
        """Whether the output is the one that this job wrote."""
        receipt = json.loads(self._receipt.read_bytes()) if self._receipt.exists() else {}
        if receipt.get("output") == storage.sha256(self.output):
            self._check_job(receipt["job"])
            self.done, self.failed, self.is_finished = receipt["done"], receipt["failed"], True
        return self.is_finished

    @contextmanager
    def opened(self, *, resume: bool, overwrite: bool) -> Iterator[None]:
        with storage.locked(self.output, wait=False):
            if resume and self._path.exists():
                self._recover()
            elif self._path.exists() and not overwrite:
                raise ConceptweaveError(
                    f"{self._path} holds an unfinished job; give --resume, or --overwrite"
                )
            elif self.output.exists() and self.output.stat().st_size and not overwrite:
                if not (resume and self._recall()):
                    raise ConceptweaveError(
                        f"{self.output} already exists; --overwrite replaces it"
                    )
            else:
                storage.write_whole(self._path, json.dumps(self._job) + "\n")
            yield

    def _count(self, answer: Answer) -> None:
        self.done += 1
        self.failed += bool(answer.result["error"])

    def extend(self, answers: Iterable[Answer]) -> None:
        with self._path.open("a", encoding="ascii", buffering=1) as file:
            for answer in answers:
                file.write(json.dumps(answer) + "\n")
                self._count(answer)

    def answers(self) -> Iterator[Answer]:
        with self._path.open("rb") as file:
            yield from (Answer(*json.loads(line)) for line in islice(file, 1, None))

    def finish(self, write: Callable[[Path], None]) -> None:
        """Any earlier output stays as it was until the new one is whole."""
        with storage.drafted(self.output) as draft:
            write(draft)
            counts = {"done": self.done, "failed": self.failed}
            receipt = {"job": self._job, "output": storage.sha256(draft), **counts}
        storage.write_whole(self._receipt, json.dumps(receipt))
        self._path.unlink()

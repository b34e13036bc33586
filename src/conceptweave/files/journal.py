"""Keeps a job's answers as they come, so that it can be resumed and its output written whole.

`OUTPUT.partial` has a line that identifies the job, then one line for each row done.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from conceptweave import storage
from conceptweave.errors import ConceptweaveError
from conceptweave.files.results import Answer

FORMAT = 1
_CURE = "run the command again with --resume"


def _parsed(text: bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None


class Journal:
    """`job` identifies the input and the settings. `done` and `failed` count rows."""

    def __init__(self, output: Path, job: dict[str, str]) -> None:
        self.output, self.done, self.failed = output.resolve(), 0, 0
        self.is_finished = False
        self._job = {"conceptweave_journal": str(FORMAT), **job}
        self.path = self.output.with_name(f"{self.output.name}.partial")
        self._receipt = storage.cache_folder() / "receipts" / storage.path_key(output)

    def _check_job(self, earlier: object) -> None:
        if not isinstance(earlier, dict) or "conceptweave_journal" not in earlier:
            raise ConceptweaveError(f"{self.path} is not a job's journal; move it away")
        if changed := [key for key, value in self._job.items() if earlier.get(key) != value]:
            raise ConceptweaveError(
                f"cannot resume {self.output}, since its {' and '.join(changed)} changed; "
                "restore that, or start again with --overwrite"
            )

    def _recover(self) -> str:
        """Count the whole lines, and cut off what a kill or a full disk left after them.

        Returns the hash of the output that the job was allowed to replace.
        """
        with self.path.open("r+b") as file:
            self._check_job(header := _parsed(file.readline()))
            end = file.tell()
            while (line := file.readline()).endswith(b"\n") and (answer := _parsed(line)):
                self._count(Answer(*answer))
                end = file.tell()
            file.truncate(end)
        return header["replaces"]

    @contextmanager
    def opened(self, *, resume: bool, overwrite: bool) -> Iterator[None]:
        with storage.locked(self.output, wait=False):
            is_there = self.output.exists() and self.output.stat().st_size
            existing = storage.sha256(self.output) if is_there else ""
            has_receipt = resume and self._receipt.exists()
            receipt = (has_receipt and _parsed(self._receipt.read_bytes())) or {}
            if resume and self.path.exists():
                ours = ("", self._recover(), receipt.get("output"))
                self._protect(existing not in ours, overwrite)
            elif receipt.get("output") == existing and not overwrite:
                self._check_job(receipt["job"])
                self.done, self.failed, self.is_finished = receipt["done"], receipt["failed"], True
            else:
                self._begin(existing, overwrite)
            yield

    def _protect(self, is_anothers: bool, overwrite: bool) -> None:
        if is_anothers and not overwrite:
            raise ConceptweaveError(f"{self.output} already exists; --overwrite replaces it")

    def _begin(self, existing: str, overwrite: bool) -> None:
        if self.path.exists() and not overwrite:
            raise ConceptweaveError(
                f"{self.path} holds an unfinished job; give --resume, or --overwrite"
            )
        self._protect(bool(existing), overwrite)
        storage.write_whole(self.path, json.dumps(self._job | {"replaces": existing}) + "\n")

    def _count(self, answer: Answer) -> None:
        self.done += 1
        self.failed += bool(answer.result["error"])

    def extend(self, answers: Iterable[Answer]) -> None:
        with (
            storage.writing(self.path, _CURE),
            self.path.open("a", encoding="ascii", buffering=1) as file,
        ):
            for answer in answers:
                file.write(json.dumps(answer) + "\n")
                self._count(answer)

    def answers(self) -> Iterator[Answer]:
        with self.path.open("rb") as file:
            yield from (Answer(*json.loads(line)) for line in islice(file, 1, None))

    def finish(self, write: Callable[[Path], None]) -> None:
        """Any earlier output stays as it was until the new one is whole."""
        with storage.drafted(self.output) as draft, storage.writing(self.output, _CURE):
            write(draft)
            counts = {"done": self.done, "failed": self.failed}
            receipt = {"job": self._job, "output": storage.sha256(draft), **counts}
            storage.write_whole(self._receipt, json.dumps(receipt))
        self.path.unlink()

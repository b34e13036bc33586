"""Writes results, and reads their sentences back."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from conceptweave.errors import ConceptweaveError, RequestError
from conceptweave.files.rows import is_json, parse_object, read_lines
from conceptweave.result import Result

FORMAT = 1
_FORMAT_FIELD = "conceptweave_format"


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or a file. One that holds anything is never written over."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    if path.is_file() and path.stat().st_size:
        raise ConceptweaveError(f"{path} already exists; remove it or choose another output")
    with path.open("w", encoding="utf-8", errors="backslashreplace", buffering=1) as file:
        yield file


def as_json(result: Result, fields: Mapping[str, Any]) -> str:
    """One line: the input row's `fields`, and the result."""
    row = {**fields, **result.to_dict(), _FORMAT_FIELD: FORMAT}
    row["concepts"] = row["concepts"] or fields.get("concepts", [])  # a refused row keeps its own
    return json.dumps(row, ensure_ascii=False) + "\n"


def as_text(result: Result, *, in_batch: bool, explain: bool) -> str:
    """In a batch, each request takes one line, with tabs between its sentences."""
    lines = [("\t" if in_batch else "\n").join(sentence.text for sentence in result.sentences)]
    if explain:
        lines += [f"  {path}" for path in result.paths or ["(no paths)"]]
    return "".join(f"{line}\n" for line in lines)


def read_predictions(path: Path) -> list[str]:
    """Each row's first sentence, which is empty if the row failed."""
    lines = [line for _, line in read_lines(path)]
    if not is_json(path, next(filter(str.strip, lines), "")):
        return [line.strip().partition("\t")[0] for line in lines]
    texts = []
    for number, line in enumerate(lines, 1):
        try:
            sentences = parse_object(line)["sentences"] if line.strip() else None
            if sentences is not None:
                texts.append(sentences[0]["text"].strip() if sentences else "")
        except (RequestError, LookupError, TypeError, AttributeError) as error:
            raise ConceptweaveError(
                f"{path}, line {number}: not a row of `generate --format jsonl` ({error})"
            ) from error
    return texts

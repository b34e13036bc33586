"""Lines of text, and the JSON objects on them."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from conceptweave.errors import ConceptweaveError, RequestError


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, or of standard input for `-`, without their ends."""
    is_stdin = str(path) == "-"
    with open(
        sys.stdin.fileno() if is_stdin else path, encoding="utf-8-sig", closefd=not is_stdin
    ) as file:
        try:
            yield from (line.removesuffix("\n") for line in file)
        except UnicodeDecodeError as error:
            raise ConceptweaveError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def parse_object(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise RequestError(f"not valid JSON: {error}") from error
    if not isinstance(row, dict):
        raise RequestError("each line must be one JSON object")
    return row


def is_json(path: Path, first_line: str) -> bool:
    return path.suffix.lower() in (".jsonl", ".json") or first_line.lstrip().startswith(("{", "["))

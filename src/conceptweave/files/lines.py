"""Lines of text, and the JSON objects on them."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from conceptweave.errors import ConceptweaveError, RequestError

NOT_UTF8 = "not UTF-8 text; save the file as UTF-8"
_BAD_BYTE = re.compile("[\udc80-\udcff]")


def is_utf8(line: str) -> bool:
    return not _BAD_BYTE.search(line)


def read_lines(path: Path, *, strict: bool = True) -> Iterator[tuple[int, str]]:
    """The numbered lines of a UTF-8 file, or of standard input for `-`, without their ends.

    Unless `strict`, a later line that fails `is_utf8` is left to the caller.
    """
    is_stdin = str(path) == "-"
    source = sys.stdin.fileno() if is_stdin else path
    with open(source, encoding="utf-8-sig", errors="surrogateescape", closefd=not is_stdin) as file:
        for number, line in enumerate(file, 1):
            if (strict or number == 1) and not is_utf8(line):
                raise ConceptweaveError(f"{path}, line {number}: {NOT_UTF8}")
            yield number, line.removesuffix("\n")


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

"""Lines of text, and the JSON on them."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from conceptweave.errors import ConceptweaveError, RequestError

NOT_UTF8 = "not UTF-8 text; save the file as UTF-8"
MAX_LINE = 20_000_000  # characters
_MAX_DEPTH = 100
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
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise ConceptweaveError(f"{path}, line {number}: over {MAX_LINE:,} characters long")
            if (strict or number == 1) and not is_utf8(line):
                raise ConceptweaveError(f"{path}, line {number}: {NOT_UTF8}")
            yield number, line.removesuffix("\n")


def parse_json(text: str | bytes) -> Any:
    """Nesting is limited, so that whatever can be read can also be written back."""
    try:
        level = [value := json.loads(text)]
    except ValueError as error:
        raise RequestError(f"not valid JSON: {error}") from error
    except RecursionError:
        level = []
    for _ in range(_MAX_DEPTH * len(level)):
        inner = (
            x.values() if isinstance(x, dict) else x for x in level if isinstance(x, dict | list)
        )
        if not (level := [item for items in inner for item in items]):
            return value
    raise RequestError(f"the JSON is nested more than {_MAX_DEPTH} deep")

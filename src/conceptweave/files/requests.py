"""Reads requests: one a line, as text or as JSON."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from conceptweave.errors import ConceptweaveError, RequestError
from conceptweave.files.rows import is_json, parse_object, read_lines

_SEPARATOR = re.compile(r"[\t;]|(?<!\d),|,(?!\d{3}\b)|(?<=\w)#(?=\w)")  # not in "1,000" or "C#"
_QUOTED_OR_BARE = re.compile(r'["“]([^"”]*)["”](_\w+)?|(\S+)')


class Row(NamedTuple):
    """A line's fields, or the `error` that kept it from being read."""

    line: int
    fields: dict[str, Any]
    error: str | None = None


def split_concepts(arguments: Iterable[str]) -> list[str]:
    """Each argument is one concept, unless it has commas or the like: `dog, cat`."""
    parts = (part.strip().strip('"“”') for typed in arguments for part in _SEPARATOR.split(typed))
    return [part for part in parts if part]


def _text_row(line: str) -> dict[str, Any]:
    """Spaces part concepts only on a line that has no other separator."""
    if _SEPARATOR.search(line.strip()):
        return {"concepts": split_concepts([line])}
    return {"concepts": ["".join(groups) for groups in _QUOTED_OR_BARE.findall(line)]}


def read_requests(path: Path) -> Iterator[Row]:
    """The rows of the lines that are not blank, read as they are needed."""
    lines = ((number, line) for number, line in enumerate(read_lines(path), 1) if line.strip())
    if not (first := next(lines, None)):
        raise ConceptweaveError(f"{path} holds no requests")
    parse = parse_object if is_json(path, first[1]) else _text_row

    def row(number: int, line: str) -> Row:
        try:
            return Row(number, parse(line))
        except RequestError as error:
            return Row(number, {"input": line}, str(error))

    return (row(*numbered) for numbered in chain([first], lines))

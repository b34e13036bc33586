"""Reads requests: one a line, as text or as JSON."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import regex

from conceptweave.errors import ConceptweaveError, RequestError
from conceptweave.files.rows import NOT_UTF8, is_json, is_utf8, parse_object, read_lines

_QUOTED = r'["“]([^"”]*)["”]'
_OUTSIDE_QUOTES = r'["“][^"”]*["”](*SKIP)(*FAIL)|'
# Not the comma of "1,000" or the mark of "C#".
_SEPARATOR = regex.compile(_OUTSIDE_QUOTES + r"[\t;]|(?<!\d),|,(?!\d{3}\b)|(?<=\w)#(?=\w)")
_SPACE = regex.compile(_OUTSIDE_QUOTES + r"\s")


class Row(NamedTuple):
    """A line's fields, or the `error` that kept it from being read."""

    line: int
    fields: dict[str, Any]
    error: str | None = None


def _unquoted(parts: Iterable[str]) -> list[str]:
    return [text for part in parts if (text := regex.sub(_QUOTED, r"\1", part).strip())]


def split_concepts(arguments: Iterable[str]) -> list[str]:
    """Each argument is one concept, unless it has commas or the like outside quotes."""
    return _unquoted(part for typed in arguments for part in _SEPARATOR.split(typed))


def _text_row(line: str) -> dict[str, Any]:
    """Spaces part concepts only on a line that has no other separator."""
    separator = _SEPARATOR if _SEPARATOR.search(line.strip()) else _SPACE
    return {"concepts": _unquoted(separator.split(line))}


def read_requests(path: Path) -> Iterator[Row]:
    """The rows of the lines that are not blank, read as they are needed."""
    lines = ((number, line) for number, line in read_lines(path, strict=False) if line.strip())
    if not (first := next(lines, None)):
        raise ConceptweaveError(f"{path} holds no requests")
    parse = parse_object if is_json(path, first[1]) else _text_row

    def row(number: int, line: str) -> Row:
        if not is_utf8(line):
            return Row(number, {"input": line}, NOT_UTF8)
        try:
            return Row(number, parse(line))
        except RequestError as error:
            return Row(number, {"input": line}, str(error))

    return (row(*numbered) for numbered in chain([first], lines))

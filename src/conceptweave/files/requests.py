"""Reads requests from a file of any format."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from conceptweave.errors import ConceptweaveError, RequestError
from conceptweave.files.cells import concepts_in, option_in
from conceptweave.files.rows import Row, TableHints, read_rows
from conceptweave.reading.grids import Heading, heading_key
from conceptweave.request import OPTIONS

_OWN = ("concepts", "concept_set")
_LISTS = ("words", "word_list", "keywords", "key_words", "vocabulary")
_SINGLE = re.compile(r"(concept|word|keyword)(_?\d+)?")  # one concept a cell


class Entry(NamedTuple):
    """A row's own `fields`, and the `request` in them, or what kept it from being read."""

    line: int
    fields: dict[str, Any]
    request: Mapping[str, Any] | RequestError


def is_concepts_heading(key: str) -> Heading:
    if key in (*_OWN, "words", "keywords", "word_1", "concept_1"):
        return Heading.SURELY
    return Heading.MAYBE if key in _LISTS or _SINGLE.fullmatch(key) else Heading.NO


@lru_cache(maxsize=64)
def _concept_columns(names: tuple[str, ...], chosen: tuple[str, ...]) -> list[str]:
    keys = {name: heading_key(name) for name in names}
    if chosen:
        if absent := [name for name in chosen if heading_key(name) not in keys.values()]:
            raise RequestError(f"there is no column {absent[0]!r} among {', '.join(names)}")
        return [name for wanted in chosen for name in names if keys[name] == heading_key(wanted)]
    keys = {name: re.sub(r"_\(\d+\)$", "", key) for name, key in keys.items()}  # repeated headings
    if own := [name for wanted in _OWN for name in names if keys[name] == wanted]:
        return own[:1]
    found = [name for name in names if is_concepts_heading(keys[name])]
    if not found:
        raise RequestError(
            "the row has no `concepts` or `concept_set`; name its column with --column"
        )
    if len(found) > 1 and any(keys[name] in _LISTS for name in found):
        raise RequestError(
            f"{' and '.join(found)} could each hold the concepts; choose with --column"
        )
    return found


def concepts_of(fields: Mapping[str, Any], columns: Sequence[str] = ()) -> list[Any]:
    """Where a row has several columns of concepts, a space is part of a phrase."""
    names = _concept_columns(tuple(fields), tuple(columns))
    is_list = len(names) == 1 and not _SINGLE.fullmatch(heading_key(names[0]))
    return [concept for name in names for concept in concepts_in(fields[name], by_spaces=is_list)]


def request_in(row: Row, columns: Sequence[str] = ()) -> Mapping[str, Any] | RequestError:
    """In a table's row, concepts and options may be text."""
    if row.error:
        return RequestError(row.error)
    if not (row.is_cells or columns) and "concepts" in row.fields:
        return row.fields
    cells = {heading_key(name): cell for name, cell in row.fields.items()}
    try:
        options = {name: option_in(name, cells[name]) for name in OPTIONS if name in cells}
        return {"concepts": concepts_of(row.fields, columns), **options}
    except RequestError as error:
        return error


def read_requests(path: Path, hints: TableHints | None = None) -> Iterator[Entry]:
    """What is wrong with a whole table is raised at once. A bad row only gets its `error`."""
    hints = hints or TableHints()
    rows = read_rows(
        path,
        is_heading=is_concepts_heading,
        of_text=lambda line: {"concepts": concepts_in(line)} if line.strip() else None,
        hints=hints,
    )
    if not (first := next(rows, None)):
        raise ConceptweaveError(f"{path} holds no requests")
    if first.is_cells:
        try:
            _concept_columns(tuple(first.fields), tuple(hints.columns))
        except RequestError as error:
            raise ConceptweaveError(f"{path}: {error}") from error
    return (Entry(r.line, r.fields, request_in(r, hints.columns)) for r in chain([first], rows))

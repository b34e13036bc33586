"""Reads a file of any format as rows with named fields, as they are needed."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, tee
from pathlib import Path
from typing import Any, NamedTuple

from conceptweave.errors import ConceptweaveError, RequestError, needs_extra
from conceptweave.reading.grids import (
    HEADER_ROWS,
    Cells,
    Heading,
    IsHeading,
    find_header,
    heading_key,
    read_csv,
    read_workbook,
    sure_of,
)
from conceptweave.reading.lines import NOT_UTF8, is_utf8, parse_json, read_lines

GRIDS = (".csv", ".tsv", ".xlsx")
TABLES = (*GRIDS, ".parquet")
_OTHER_SPREADSHEETS = (".xls", ".xlsm", ".ods", ".numbers")
_MAX_JSON_BYTES = 50_000_000
_JSON_START = re.compile(r'\s*(\{|\[\s*["{\[\]])')
_TAGGED = re.compile(r"\w_(N|V|ADJ|ADV)\b")


class Row(NamedTuple):
    """A row's fields, or the `error` that kept it from being read. A table's `is_cells`."""

    line: int
    fields: dict[str, Any]
    error: str | None = None
    is_cells: bool = False


@dataclass(frozen=True, slots=True)
class TableHints:
    """What the user said about a table. With no header, its cells are named as concepts."""

    columns: Sequence[str] = ()
    sheet: str | None = None
    has_header: bool = True


def free_name(name: str, used: Container[str]) -> str:
    return next(n for n in chain([name], (f"{name} ({i})" for i in count(2))) if n not in used)


def _json_row(number: int, value: Any) -> Row:
    if isinstance(value, dict | list):
        return Row(number, value if isinstance(value, dict) else {"concepts": value})
    return Row(number, {"input": value}, "each row must be one JSON object")


def _json_document(path: Path) -> Iterator[Row] | None:
    """A file that is one JSON value. None if it is JSON Lines under the name of JSON."""
    lines = (line for _, line in read_lines(path, strict=False) if line.strip())
    first, second = next(lines, "").strip(), next(lines, "").strip()
    if not first or (first.endswith(("}", "]")) and second.startswith(("{", "["))):
        return None
    if path.stat().st_size > _MAX_JSON_BYTES:
        raise ConceptweaveError(f"{path} is over {_MAX_JSON_BYTES // 10**6} MB; use JSON Lines")
    try:
        value = parse_json("\n".join(line for _, line in read_lines(path)))
    except RequestError as error:
        raise ConceptweaveError(f"{path}: {error}") from error
    is_one = not isinstance(value, list) or (value and all(isinstance(x, str) for x in value))
    return (_json_row(*pair) for pair in enumerate([value] if is_one else value, 1))


def _line_rows(
    lines: Iterable[tuple[int, str]],
    of_text: Callable[[str], dict[str, Any] | None],
    *,
    is_json: bool,
) -> Iterator[Row]:
    for number, line in lines:
        if not is_utf8(line):
            yield Row(number, {"input": line}, NOT_UTF8)
            continue
        try:
            if is_json and line.strip():
                yield _json_row(number, parse_json(line))
            elif not is_json and (fields := of_text(line)) is not None:
                yield Row(number, fields)
        except RequestError as error:
            yield Row(number, {"input": line}, str(error))


def _parquet_rows(path: Path) -> Iterator[Row]:
    with needs_extra("parquet", "reading Parquet"):
        import pyarrow.parquet
    try:
        batches = pyarrow.parquet.ParquetFile(path).iter_batches(1024)
        rows = (fields for batch in batches for fields in batch.to_pylist())
        yield from (Row(*pair, is_cells=True) for pair in enumerate(rows, 1))
    except (pyarrow.ArrowException, ValueError) as error:
        raise ConceptweaveError(f"{path} cannot be read as Parquet: {error}") from error


def _grid_rows(
    path: Path, grid: Iterator[Cells], is_heading: IsHeading, hints: TableHints
) -> Iterator[Row]:
    head = list(islice(grid, HEADER_ROWS))
    is_data = not hints.has_header or (not hints.columns and _TAGGED.search(str(head[:1])))
    names: dict[str, None] = {}
    if head and not is_data:
        if (header := find_header(head, is_heading)) is None:
            wanted = " or ".join(map(repr, hints.columns)) or "that this command is sure of"
            shown = ", ".join(str(cell)[:30] for cell in head[0][1][:10])
            raise ConceptweaveError(
                f"{path} has no heading {wanted}; its first row is: {shown}. To generate from it, "
                "name the concepts' column with --column, or give --no-header if it has no header"
            )
        for i, cell in enumerate(head[header][1], 1):
            names[
                free_name(("" if cell is None else str(cell).strip()) or f"column {i}", names)
            ] = None
        head = head[header + 1 :]
    for number, cells in chain(head, grid):
        error = None if all(is_utf8(cell) for cell in cells if isinstance(cell, str)) else NOT_UTF8
        if names and len(cells) > len(names) and path.suffix.lower() != ".xlsx":
            error = "it has more cells than the header; quote any cell that holds the delimiter"
        label = "column" if names else "concept"
        unnamed = (free_name(f"{label} {i + 1}", names) for i in range(len(names), len(cells)))
        keys = [*names, *unnamed] if names or len(cells) > 1 else ["concepts"]
        yield Row(
            number, dict.fromkeys(keys) | dict(zip(keys, cells, strict=False)), error, is_cells=True
        )


def read_rows(
    path: Path,
    *,
    is_heading: IsHeading,
    of_text: Callable[[str], dict[str, Any] | None],
    hints: TableHints,
) -> Iterator[Row]:
    """A header is known by a cell that `is_heading`. `of_text` gives a plain line's fields."""
    suffix, chosen = path.suffix.lower(), set(map(heading_key, hints.columns))
    if chosen or not hints.has_header:
        is_heading = sure_of(chosen)
    if suffix in _OTHER_SPREADSHEETS:
        raise ConceptweaveError(f"{path} is in a format that is not read; save it as xlsx or CSV")
    if suffix == ".parquet":
        return _parquet_rows(path)
    if suffix == ".xlsx":
        return _grid_rows(path, read_workbook(path, is_heading, hints.sheet), is_heading, hints)
    if suffix == ".json" and (document := _json_document(path)):
        return document
    lines, ahead = tee(read_lines(path, strict=False))
    first = next((line for _, line in ahead if line.strip()), "")
    is_json = suffix in (".jsonl", ".json") or _JSON_START.match(first) is not None
    # Cells copied from a spreadsheet come as text, with tabs between them.
    is_pasted = "\t" in first and Heading.SURELY in (
        is_heading(heading_key(c)) for c in first.split("\t")
    )
    if suffix in GRIDS or (is_pasted and not is_json):
        grid = read_csv(path, (line for _, line in lines), is_heading)
        return _grid_rows(path, grid, is_heading, hints)
    return _line_rows(lines, of_text, is_json=is_json)

"""Reads a file of any format as rows with named fields, as they are needed."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

from conceptweave.errors import ConceptweaveError, RequestError, needs_extra
from conceptweave.files.grids import (
    HEADER_ROWS,
    Cells,
    IsHeading,
    find_header,
    heading_key,
    read_csv,
    read_workbook,
)
from conceptweave.files.lines import NOT_UTF8, is_utf8, parse_json, read_lines

GRIDS = (".csv", ".tsv", ".xlsx")
TABLES = (*GRIDS, ".parquet")
_OTHER_SPREADSHEETS = (".xls", ".xlsm", ".ods", ".numbers")
_MAX_JSON_BYTES = 50_000_000
_TAGGED = re.compile(r"\w_(N|V|ADJ|ADV)\b")


class Row(NamedTuple):
    """A row's fields, or the `error` that kept it from being read."""

    line: int
    fields: dict[str, Any]
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Layout:
    """What the user said about a table. With no header, its cells are named as concepts."""

    columns: Sequence[str] = ()
    sheet: str | None = None
    has_header: bool = True


def free_name(name: str, taken: Iterable[str]) -> str:
    used = set(taken)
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


def _line_rows(path: Path, of_text: Callable[[str], dict[str, Any] | None]) -> Iterator[Row]:
    lines = read_lines(path, strict=False)
    head = []
    for pair in lines:
        head.append(pair)
        if pair[1].strip():
            break
    is_json = path.suffix.lower() in (".jsonl", ".json") or any(
        line.lstrip().startswith(("{", "[")) for _, line in head
    )
    for number, line in chain(head, lines):
        if not is_utf8(line):
            yield Row(number, {"input": line}, NOT_UTF8)
        elif not is_json:
            if (fields := of_text(line)) is not None:
                yield Row(number, fields)
        elif line.strip():
            try:
                yield _json_row(number, parse_json(line))
            except RequestError as error:
                yield Row(number, {"input": line}, str(error))


def _parquet_rows(path: Path) -> Iterator[Row]:
    with needs_extra("parquet", "reading Parquet"):
        import pyarrow.parquet
    try:
        batches = pyarrow.parquet.ParquetFile(path).iter_batches(1024)
        rows = (fields for batch in batches for fields in batch.to_pylist())
        yield from (Row(*pair) for pair in enumerate(rows, 1))
    except pyarrow.ArrowException as error:
        raise ConceptweaveError(f"{path} cannot be read as Parquet: {error}") from error


def _grid_rows(
    path: Path, grid: Iterator[Cells], delimiter: str, is_heading: IsHeading, layout: Layout
) -> Iterator[Row]:
    head = list(islice(grid, HEADER_ROWS))
    header = find_header(head, is_heading) if layout.has_header else None
    names: list[str] = []
    if header is not None:
        for i, cell in enumerate(head[header][1], 1):
            names.append(
                free_name(("" if cell is None else str(cell).strip()) or f"column {i}", names)
            )
        head = head[header + 1 :]
    elif head and layout.has_header and (layout.columns or not _TAGGED.search(str(head[0][1]))):
        wanted = " or ".join(map(repr, layout.columns)) or "that this command knows"
        shown = ", ".join(str(cell)[:30] for cell in head[0][1][:10])
        raise ConceptweaveError(
            f"{path} has no heading {wanted}; its first row is: {shown}. To generate from it, name "
            "the concepts' column with --column, or give --no-header if every cell holds concepts"
        )
    for number, cells in chain(head, grid):
        error = None if all(is_utf8(cell) for cell in cells if isinstance(cell, str)) else NOT_UTF8
        if len(names) == 1 and delimiter:  # typed by hand, with no quotes around its commas
            cells = [delimiter.join(cells)]
        elif names and delimiter and len(cells) > len(names):
            error = f"it has more cells than the header; quote any cell that holds {delimiter!r}"
        label = "column" if names else "concept"
        unnamed = (free_name(f"{label} {i + 1}", names) for i in range(len(names), len(cells)))
        keys = [*names, *unnamed] if names or len(cells) > 1 else ["concepts"]
        yield Row(number, dict.fromkeys(keys) | dict(zip(keys, cells, strict=False)), error)


def read_rows(
    path: Path,
    *,
    is_heading: IsHeading,
    of_text: Callable[[str], dict[str, Any] | None],
    layout: Layout,
) -> Iterator[Row]:
    """A header is known by a cell that `is_heading`. `of_text` gives a plain line's fields."""
    suffix = path.suffix.lower()
    if layout.columns:
        is_heading = set(map(heading_key, layout.columns)).__contains__
    if suffix in _OTHER_SPREADSHEETS:
        raise ConceptweaveError(f"{path} is in a format that is not read; save it as xlsx or CSV")
    if suffix == ".parquet":
        return _parquet_rows(path)
    if suffix == ".xlsx":
        return _grid_rows(
            path, read_workbook(path, is_heading, layout.sheet), "", is_heading, layout
        )
    if suffix in GRIDS:
        return _grid_rows(path, *read_csv(path, is_heading), is_heading, layout)
    return (suffix == ".json" and _json_document(path)) or _line_rows(path, of_text)

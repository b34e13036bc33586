"""Writes rows and their results as CSV, a workbook or Parquet, where text stays text."""

import csv
import datetime
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from conceptweave.errors import ConceptweaveError, needs_extra
from conceptweave.files.results import Answer
from conceptweave.files.rows import free_name

Records = Callable[[], Iterable[tuple[Mapping[str, Any], Answer]]]  # can be gone through again
# Where semicolons part cells, a spreadsheet starts a new one after any semicolon.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=\s*[=+@-])|^(?=[\t\r])")
_NUMBER = re.compile(r"[+-]?\d[\d.,]*%?|[+-]")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767
_TIMES = (datetime.date, datetime.time, datetime.timedelta)


class Table:
    """The user's columns, then ours, which are renamed if the user has their names."""

    def __init__(self, records: Records) -> None:
        self._records, theirs, ours = records, dict[str, None](), dict[str, None]()
        for fields, answer in records():
            theirs |= dict.fromkeys(fields)
            ours |= dict.fromkeys(answer.as_cells())
        self._theirs = list(theirs)
        self._ours = sorted(
            ours, key=lambda name: (name in ("error", "closest"), name == "closest")
        )
        self.names = [*theirs, *(free_name(name, theirs) for name in self._ours)]

    def __iter__(self) -> Iterator[list[Any]]:
        for fields, answer in self._records():
            yield [*map(fields.get, self._theirs), *map(answer.as_cells().get, self._ours)]


def _text(cell: Any) -> str:
    if isinstance(cell, list) and all(isinstance(item, str) for item in cell):
        return ", ".join(cell)
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def _inert(text: str) -> str:
    """A spreadsheet takes what follows an apostrophe for text, never for a formula."""
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)


def write_csv(table: Table, file: TextIO, delimiter: str) -> None:
    rows = ([_inert(_text(cell)) for cell in row] for row in chain([table.names], table))
    csv.writer(file, delimiter=delimiter).writerows(rows)


def write_workbook(table: Table, path: Path) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Sentences")

    def cell(value: Any) -> Any:
        is_time = isinstance(value, _TIMES) and not getattr(value, "tzinfo", None)
        if value is None or is_time or (isinstance(value, int | float) and abs(value) < 1e15):
            return value
        text = _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], _text(value))
        if len(text) > _CELL_CHARACTERS:
            raise ConceptweaveError(f"xlsx holds {_CELL_CHARACTERS:,} characters a cell; write CSV")
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # even if it begins with =
        return written

    for number, row in enumerate(chain([table.names], table), 1):
        if number > _SHEET_ROWS:
            raise ConceptweaveError(f"xlsx holds {_SHEET_ROWS:,} rows; write CSV or Parquet")
        sheet.append(list(map(cell, row)))
    workbook.save(path)


def _column_batches(table: Table) -> Iterator[list[Sequence[Any]]]:
    rows = iter(table)
    while batch := list(islice(rows, 8192)):
        yield list(zip(*batch, strict=True))


def write_parquet(table: Table, path: Path) -> None:
    """A column whose values have no one type is written as text."""
    with needs_extra("parquet", "writing Parquet"):
        import pyarrow as arrow
        from pyarrow import parquet

    kinds = [arrow.null()] * len(table.names)
    for columns in _column_batches(table):
        for i, column in enumerate(columns):
            try:
                if len({float if type(c) is int else type(c) for c in column if c is not None}) > 1:
                    raise TypeError  # Arrow would turn True into 1.0, and 5 into a date
                schemas = [arrow.schema({"": k}) for k in (kinds[i], arrow.array(column).type)]
                kinds[i] = arrow.unify_schemas(schemas, promote_options="permissive")[0].type
            except (arrow.ArrowException, OverflowError, TypeError, UnicodeError):
                kinds[i] = arrow.string()
    kinds = [arrow.string() if k == arrow.null() or "struct<>" in str(k) else k for k in kinds]

    def array(column: Sequence[Any], kind: Any) -> Any:
        if kind == arrow.string():
            column = [
                c if c is None else _text(c).encode(errors="backslashreplace") for c in column
            ]
        return arrow.array(column, kind)

    with parquet.ParquetWriter(path, arrow.schema(zip(table.names, kinds, strict=True))) as writer:
        for columns in _column_batches(table):
            writer.write_batch(arrow.record_batch(list(map(array, columns, kinds)), table.names))

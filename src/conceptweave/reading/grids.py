"""The cells of CSV files and workbooks, and which of their rows is the header."""

import csv
import re
import warnings
import zipfile
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from conceptweave.errors import ConceptweaveError
from conceptweave.reading.lines import MAX_LINE

Cells = tuple[int, list[Any]]  # a row's number, and its cells
HEADER_ROWS = 20  # how far down a header is looked for
MAX_COLUMNS = 2000
_MAX_UNPACKED = 500_000_000


class Heading(IntEnum):
    """How surely a cell marks the header: "word" may well be data, and "Vocabulary" a title."""

    NO = 0
    MAYBE = 1
    SURELY = 2


IsHeading = Callable[[str], int]


def heading_key(name: object) -> str:
    """One key for "Max words", "MAX_WORDS" and "max-words"."""
    return re.sub(r"[\s_-]+", "_", str(name).strip().lower())


def sure_of(keys: Container[str]) -> IsHeading:
    return lambda key: Heading.SURELY if key in keys else Heading.NO


def _trimmed(row: Sequence[Any]) -> list[Any]:
    cells = list(row)
    while cells and (cells[-1] is None or not str(cells[-1]).strip()):
        cells.pop()
    return cells


def _filled(rows: Iterable[tuple[int, Sequence[Any]]]) -> Iterator[Cells]:
    """Without empty rows, or empty cells at a row's end."""
    for number, row in rows:
        if len(cells := _trimmed(row)) > MAX_COLUMNS:
            raise ConceptweaveError(
                f"row {number} has more than the limit of {MAX_COLUMNS:,} cells"
            )
        if cells:
            yield number, cells


def find_header(rows: Sequence[Cells], is_heading: IsHeading) -> int | None:
    """The surest row, then the widest. A doubtful one must be wider than the titles above it."""
    merits = [(max(is_heading(heading_key(c)) for c in cells), len(cells)) for _, cells in rows]
    sureness, width = best = max(merits, default=(Heading.NO, 0))
    if not sureness:
        return None
    place = merits.index(best)
    is_clear = sureness == Heading.SURELY or all(above < width for _, above in merits[:place])
    return place if is_clear else None


def csv_rows(
    path: Path, lines: Iterable[str], delimiter: str, *, one_column: bool = False
) -> Iterator[Cells]:
    """In `one_column`, a line that is not a single cell was typed by hand, and is kept as it is."""
    csv.field_size_limit(MAX_LINE)
    lines, raw = tee(f"{line}\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number, cells = reader.line_num + 1, None
        try:
            cells = _trimmed(next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            if not one_column or reader.line_num > number or "end of data" in str(error):
                message = f"{path}, line {number}: a quotation mark is out of place or never closed"
                raise ConceptweaveError(message) from error
        typed = "".join(islice(raw, reader.line_num - number + 1)).strip()
        is_typed = cells is None or (one_column and len(cells) > 1)
        yield from _filled([(number, [typed] if is_typed else cells or [])])


def read_csv(path: Path, lines: Iterator[str], is_heading: IsHeading) -> Iterator[Cells]:
    """The delimiter is the one that shows a header of the most columns."""
    head = list(islice(lines, 5 * HEADER_ROWS))

    def merit(delimiter: str) -> tuple[int, int, int]:
        rows = [
            (0, _trimmed([c.strip('" ') for c in line.split(delimiter, MAX_COLUMNS)]))
            for line in head
        ]
        rows = [row for row in rows if row[1]][:HEADER_ROWS]
        if (header := find_header(rows, is_heading)) is None:
            return 0, 0, sum(len(cells) for _, cells in rows)
        cells = rows[header][1]
        return max(is_heading(heading_key(cell)) for cell in cells), len(cells), 0

    delimiter = max("\t,;" if path.suffix.lower() == ".tsv" else ",;\t", key=merit)
    return csv_rows(path, chain(head, lines), delimiter, one_column=merit(delimiter)[1] == 1)


def _values(typed: Any, saved: Any) -> Iterator[Cells]:
    """A formula gives its saved value. Programs often save none, and then it stays text."""
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.formula.tokenizer import TokenizerError

    typed.reset_dimensions()
    saved.reset_dimensions()
    formulas = enumerate(typed.iter_rows(values_only=True), 1)  # read only as far as is needed
    for number, row in enumerate(saved.iter_rows(), 1):
        cells = [cell.value for cell in row]
        blank = [c.value is None and c.data_type == "n" and c is not EMPTY_CELL for c in row]
        if any(blank):
            with suppress(TokenizerError):  # raised by formulas that Excel saved, so with values
                for i, formula in enumerate(next((f for at, f in formulas if at == number), ())):
                    cells[i] = getattr(formula, "text", formula) if blank[i] else cells[i]
        yield number, cells


def _sheets(path: Path) -> dict[str, Iterator[Cells]]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
            raise ValueError(f"it unpacks to over {_MAX_UNPACKED // 10**6} MB; save it as CSV")
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we skip
        typed, saved = (
            openpyxl.load_workbook(path, read_only=True, data_only=only).worksheets
            for only in (False, True)
        )
    return {a.title: _filled(_values(a, b)) for a, b in zip(typed, saved, strict=True)}


def read_workbook(path: Path, is_heading: IsHeading, sheet: str | None) -> Iterator[Cells]:
    """The rows of `sheet`, or else of the only sheet that has a header or anything at all."""
    try:
        sheets = _sheets(path)
        heads = {name: list(islice(rows, HEADER_ROWS)) for name, rows in sheets.items()}
        headed = [name for name, head in heads.items() if find_header(head, is_heading) is not None]
        names = headed or [name for name, head in heads.items() if head]
        if sheet:
            names = [name for name in sheets if name.lower() == sheet.lower()]
        if len(names) > 1 or (sheet and not names):
            raise ConceptweaveError(
                f"{path} has the sheets {', '.join(sheets)}; choose one with --sheet"
            )
        for name in names:
            yield from chain(heads[name], sheets[name])
    except (ConceptweaveError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # a damaged workbook fails in the ZIP, XML or sheet reader
        raise ConceptweaveError(f"{path} cannot be read as an xlsx workbook: {error}") from error

"""The cells of CSV files and workbooks, and which of their rows is the header."""

import csv
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from conceptweave.errors import ConceptweaveError
from conceptweave.files.lines import MAX_LINE, read_lines

Cells = tuple[int, list[Any]]  # a row's number, and its cells
IsHeading = Callable[[str], bool]
HEADER_ROWS = 20  # how far down a header is looked for
_MAX_UNPACKED = 500_000_000


def heading_key(name: object) -> str:
    """ "Max words", "MAX_WORDS" and "max-words" are one heading."""
    return re.sub(r"[\s_-]+", "_", str(name).strip().lower())


def _filled(rows: Iterable[tuple[int, Sequence[Any]]]) -> Iterator[Cells]:
    """Without empty rows, or empty cells at a row's end."""
    for number, row in rows:
        cells = list(row)
        while cells and (cells[-1] is None or not str(cells[-1]).strip()):
            cells.pop()
        if cells:
            yield number, cells


def find_header(rows: Sequence[Cells], is_heading: IsHeading) -> int | None:
    """A title such as "Vocabulary" may look like a heading, so the widest such row is taken."""
    found = [
        i for i, (_, cells) in enumerate(rows) if any(is_heading(heading_key(c)) for c in cells)
    ]
    if found and len(rows[found[0]][1]) == 1:
        return next((i for i in found[1:2] if i == found[0] + 1), found[0])
    return next(iter(found), None)


def _parse(path: Path, lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[Cells]:
    csv.field_size_limit(MAX_LINE)
    reader, number = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if strict and cells and cells[-1].endswith("\n\n\0"):
                raise csv.Error("a quotation mark is never closed")
            yield number, [] if cells == ["\0"] else cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise ConceptweaveError(f"{path}, line {number}: {error}") from error


def read_csv(path: Path, is_heading: IsHeading) -> tuple[Iterator[Cells], str]:
    """Its rows and its delimiter, which is the one that shows a header of the most columns."""
    lines = (f"{line}\n" for _, line in read_lines(path, strict=False))
    head = list(islice(lines, 5 * HEADER_ROWS))

    def merit(delimiter: str) -> tuple[int, int]:
        rows = list(islice(_filled(_parse(path, head, delimiter, strict=False)), HEADER_ROWS))
        header = find_header(rows, is_heading)
        return (
            (0, sum(len(cells) for _, cells in rows))
            if header is None
            else (len(rows[header][1]), 0)
        )

    delimiter = max("\t,;" if path.suffix.lower() == ".tsv" else ",;\t", key=merit)
    # An open quotation would swallow the rest of the file, and with it this last line.
    return _filled(
        _parse(path, chain(head, lines, ["\n", "\0"]), delimiter, strict=True)
    ), delimiter


def _sheets(path: Path) -> dict[str, Iterator[Cells]]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
            raise ValueError(f"it unpacks to over {_MAX_UNPACKED // 10**6} MB; save it as CSV")
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we skip
        workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
    sheets = {}
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()
        sheets[sheet.title] = _filled(enumerate(sheet.iter_rows(values_only=True), 1))
    return sheets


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

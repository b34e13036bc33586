"""Writes rows and their results in the format asked for."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TextIO, cast, get_args

from conceptweave.errors import ConceptweaveError, needs_extra
from conceptweave.files.results import Answer
from conceptweave.files.tables import Records, Table, write_csv, write_parquet, write_workbook

Format = Literal["text", "jsonl", "json", "csv", "tsv", "xlsx", "parquet"]
STREAMED = ("text", "jsonl")  # a row can be written before the next is known


def choose_format(given: Format | None, output: Path | None) -> Format:
    """By default, that of the output's extension, or else text. Fails before any work is done."""
    suffix = output.suffix.lower().removeprefix(".") if output else ""
    if not given and suffix in ("xls", "xlsm", "ods"):
        raise ConceptweaveError(f"{suffix} files are not written; name the output .xlsx or .csv")
    form = given or cast(Format, suffix if suffix in get_args(Format) else "text")
    if form in ("xlsx", "parquet") and (not output or (output.exists() and not output.is_file())):
        raise ConceptweaveError(f"--format {form} needs --output FILE")
    if form == "parquet":
        with needs_extra("parquet", "writing Parquet"):
            import pyarrow  # noqa: F401
    return form


def json_line(fields: Mapping[str, Any], answer: Answer) -> str:
    return json.dumps(answer.as_object(fields), ensure_ascii=False, default=str) + "\n"


def write_stream(records: Records, file: TextIO, form: Format, *, one_line: bool = True) -> None:
    """Any format that is text. With `one_line`, a row's sentences share a line of plain text."""
    if form in ("csv", "tsv"):
        write_csv(Table(records), file, "," if form == "csv" else "\t")
    elif form == "json":
        file.write("[\n")
        file.writelines("," * bool(i) + json_line(*record) for i, record in enumerate(records()))
        file.write("]\n")
    else:
        for fields, answer in records():
            file.write(
                json_line(fields, answer) if form == "jsonl" else answer.as_text(one_line=one_line)
            )


def write_file(records: Records, path: Path, form: Format, *, one_line: bool = True) -> None:
    if form in ("xlsx", "parquet"):
        (write_workbook if form == "xlsx" else write_parquet)(Table(records), path)
        return
    # Without the byte-order mark, Excel misreads a CSV's accents.
    encoding = "utf-8-sig" if form in ("csv", "tsv") else "utf-8"
    with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
        write_stream(records, file, form, one_line=one_line)

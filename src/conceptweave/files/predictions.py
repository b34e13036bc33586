"""Reads back the sentences that `generate`, or any other system, wrote."""

import re
from pathlib import Path
from typing import Any

from conceptweave.errors import ConceptweaveError
from conceptweave.files.rows import TableHints, read_rows
from conceptweave.reading.grids import heading_key, sure_of
from conceptweave.result import BLANK

_HEADING = re.compile(r"sentence(_\(\d+\))?|prediction")


def _first_sentence(fields: dict[str, Any]) -> str:
    if isinstance(fields.get("sentences"), list):
        first = fields["sentences"][0] if fields["sentences"] else ""
        return (first if isinstance(first, str) else first["text"]).strip()
    # Ours follows any column of the user's that has the same name.
    cells = [cell for name, cell in fields.items() if _HEADING.fullmatch(heading_key(name))]
    return (cells[-1] or "").strip()


def read_predictions(path: Path) -> list[str]:
    """Each row's first sentence, which is empty if the row failed."""
    texts = []
    for row in read_rows(
        path,
        is_heading=sure_of(("sentence", "prediction")),
        of_text=lambda line: {"sentence": " ".join(line.strip().partition("\t")[0].split())},
        hints=TableHints(),
    ):
        try:
            texts.append(_first_sentence(row.fields))
        except (LookupError, TypeError, AttributeError) as error:
            cause = row.error or "it has no `sentences` or `sentence`, as `generate` writes them"
            raise ConceptweaveError(f"{path}, line {row.line}: {cause}") from error
        if row.error:
            raise ConceptweaveError(f"{path}, line {row.line}: {row.error}")
        if BLANK in texts[-1]:
            raise ConceptweaveError(f"{path}, line {row.line}: a cloze is no sentence to score")
    return texts

"""Reads back the sentences that `generate`, or any other system, wrote."""

import re
from pathlib import Path
from typing import Any

from conceptweave.errors import ConceptweaveError
from conceptweave.files.rows import Layout, read_rows
from conceptweave.reading.grids import heading_key, sure_of

_HEADING = re.compile(r"sentence(_\(\d+\))?|prediction")


def _first_sentence(fields: dict[str, Any]) -> str:
    if "sentences" in fields:
        return fields["sentences"][0]["text"].strip() if fields["sentences"] else ""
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
        layout=Layout(),
    ):
        try:
            texts.append(_first_sentence(row.fields))
        except (LookupError, TypeError, AttributeError) as error:
            cause = row.error or "it has no `sentences` or `sentence`, as `generate` writes them"
            raise ConceptweaveError(f"{path}, line {row.line}: {cause}") from error
        if row.error:
            raise ConceptweaveError(f"{path}, line {row.line}: {row.error}")
    return texts

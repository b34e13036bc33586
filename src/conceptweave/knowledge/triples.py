"""Reads a user's own graph: a CSV of `start,relation,end`, each with an optional weight."""

import csv
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from conceptweave.errors import ConceptweaveError
from conceptweave.knowledge.store import Assertion

_HEADINGS = (
    {"start", "subject", "source", "head", "from"},
    {"relation", "relationship", "predicate", "rel", "edge", "label", "type"},
    {"end", "object", "target", "tail", "to"},
    {"weight"},
)


def _column_order(cells: list[str]) -> list[int] | None:
    """Where a header has the start, relation, end and any weight. None if `cells` are no header."""
    order = [i for names in _HEADINGS for i, cell in enumerate(cells) if cell.lower() in names]
    if len(order) < 2:
        return None
    if len(order) < 3 or cells[order[2]].lower() not in _HEADINGS[2]:
        raise ValueError("its header must be start,relation,end, with an optional weight")
    return order


def _assertion(cells: list[str]) -> Assertion:
    if len(cells) not in (3, 4) or not all(cells):
        raise ValueError("a row must be start,relation,end, with an optional weight")
    start, relation, end, *rest = cells
    if not 0 < (weight := float(rest[0].replace(",", ".")) if rest else 1.0) <= 1e12:
        raise ValueError("a weight must be above 0 and at most 1e12")
    relation = "".join(word[0].upper() + word[1:] for word in relation.split())
    return Assertion(start, relation, end, weight)


def read_triples(path: Path) -> Iterator[Assertion]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        number, found, order = 1, False, None
        try:
            head = file.readlines(4096)
            delimiter = max(",;\t", key="".join(head).count)
            rows = csv.reader(
                chain(head, file), delimiter=delimiter, skipinitialspace=True, strict=True
            )
            for row in rows:
                cells = [" ".join(cell.replace("_", " ").split()) for cell in row]
                while cells and not cells[-1]:
                    cells.pop()
                if cells and (found or order or not (order := _column_order(cells))):
                    found = True
                    yield _assertion(
                        [cells[i] for i in order if i < len(cells)] if order else cells
                    )
                number = rows.line_num + 1
        except UnicodeDecodeError as error:
            raise ConceptweaveError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
        except (ValueError, csv.Error) as error:
            raise ConceptweaveError(f"{path}, line {number}: {error}") from error
    if not found:
        raise ConceptweaveError(f"{path} holds no triples")

"""Reads a user's own graph: a CSV of `start,relation,end`, each with an optional weight."""

import csv
import math
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from conceptweave.errors import ConceptweaveError
from conceptweave.knowledge.store import Assertion

_RELATION_HEADINGS = frozenset({"relation", "relationship", "predicate", "rel", "edge", "label"})


def _assertion(cells: list[str]) -> Assertion:
    if len(cells) not in (3, 4) or not all(cells):
        raise ValueError("a row must be start,relation,end, with an optional weight")
    start, relation, end, *rest = cells
    if not 0 < (weight := float(rest[0].replace(",", ".")) if rest else 1.0) < math.inf:
        raise ValueError("a weight must be above zero")
    relation = "".join(word[0].upper() + word[1:] for word in relation.split())
    return Assertion(start, relation, end, weight)


def read_triples(path: Path) -> Iterator[Assertion]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        number, found = 1, False
        try:
            head = file.readlines(4096)
            rows = csv.reader(
                chain(head, file),
                delimiter=max(",;\t", key="".join(head).count),
                skipinitialspace=True,
            )
            for row in rows:
                number, cells = rows.line_num, [" ".join(c.replace("_", " ").split()) for c in row]
                while cells and not cells[-1]:
                    cells.pop()
                is_heading = len(cells) > 1 and cells[1].lower() in _RELATION_HEADINGS
                if cells and (found or not is_heading):
                    found = True
                    yield _assertion(cells)
        except UnicodeDecodeError as error:
            raise ConceptweaveError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
        except (ValueError, csv.Error) as error:
            raise ConceptweaveError(f"{path}, line {number}: {error}") from error
    if not found:
        raise ConceptweaveError(f"{path} holds no triples")

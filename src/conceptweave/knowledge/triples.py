"""Reads a user's own graph: a CSV of `start,relation,end`, each with an optional weight."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from conceptweave.errors import ConceptweaveError
from conceptweave.knowledge.store import Assertion
from conceptweave.reading.grids import HEADER_ROWS, read_csv, sure_of
from conceptweave.reading.lines import read_lines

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
    """Rows too short for a triple are titles, if a header follows them."""
    grid = read_csv(path, (line for _, line in read_lines(path)), sure_of(()))
    rows = ((n, [" ".join(cell.replace("_", " ").split()) for cell in row]) for n, row in grid)
    head, number = list(islice(rows, HEADER_ROWS)), 0
    try:
        order = None
        if place := [i for i, (_, cells) in enumerate(head) if len(cells) >= 3][:1]:
            number, cells = head[place[0]]
            head = head[place[0] + 1 :] if (order := _column_order(cells)) else head
        if not head:
            raise ConceptweaveError(f"{path} holds no triples")
        for number, cells in chain(head, rows):  # noqa: B007
            yield _assertion([cells[i] for i in order if i < len(cells)] if order else cells)
    except ValueError as error:
        raise ConceptweaveError(f"{path}, line {number}: {error}") from error

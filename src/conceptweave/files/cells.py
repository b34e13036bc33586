"""Concepts and options, as people type them on a line or in a cell."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import regex

from conceptweave.errors import RequestError
from conceptweave.language.concepts import BRACKETED_TAG
from conceptweave.reading.lines import parse_json
from conceptweave.request import FLAGS, MAX_AVOIDED

_QUOTED = regex.compile(r'["“]([^"“”]*)["”]')
_OUTSIDE_QUOTES = r'["“][^"“”]*["”](*SKIP)(*FAIL)|'
# Not the comma of "1,000" or the mark of "C#".
_SEPARATOR = regex.compile(
    _OUTSIDE_QUOTES + r"[\t\n;]|(?<!\d),|,(?!\d{3}\b)|(?<=[\w)])#(?=\w)|\s#\s"
)
_SPACE = regex.compile(_OUTSIDE_QUOTES + rf"\s++(?!{BRACKETED_TAG})", regex.IGNORECASE)
_PRINTED_LIST = regex.compile(r"\[\s*(?:'([^']*)'\s*,?\s*)+\]")  # as Python and NumPy write one
_LIST_MARK = regex.compile(r"^(?:\d{1,3}[.)]|[-*•\u2013])\s+")  # "1." or a bullet
_FORMULA_ERROR = regex.compile(r"#(N/A|(REF|VALUE|NUM|NULL|DIV/0)!|NAME\?)")
_TRUTHS = dict.fromkeys(("true", "yes", "y", "x", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)


def _split(separator: Any, text: str) -> list[str]:
    parts = separator.split(text, maxsplit=4 * MAX_AVOIDED)  # far past any limit on their number
    return [part for typed in parts if (part := _QUOTED.sub(r"\1", typed).strip())]


def split_concepts(arguments: Iterable[str]) -> list[str]:
    """Each argument is one concept, unless it has commas or the like outside quotes."""
    return [concept for typed in arguments for concept in _split(_SEPARATOR, typed)]


def cell_text(cell: Any) -> str:
    """A spreadsheet may hold the word 1999 as the number 1999.0, and "true" as a truth value."""
    if isinstance(cell, bool):
        return str(cell).lower()
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):  # a data frame's gap
        return ""
    return str(int(cell) if isinstance(cell, float) and cell % 1 == 0 else cell).strip()


def concepts_in(cell: Any, *, by_spaces: bool = True) -> list[Any]:
    """Spaces part concepts only in a cell that has no other separator."""
    if isinstance(cell, list):
        return cell
    if _FORMULA_ERROR.fullmatch(text := _LIST_MARK.sub("", cell_text(cell))):
        raise RequestError(f"a formula failed in its cell, which holds {text}")
    if printed := _PRINTED_LIST.fullmatch(text):
        return printed.captures(1)
    if text.startswith('["'):
        return parse_json(text)
    return _split(_SPACE if by_spaces and not _SEPARATOR.search(text) else _SEPARATOR, text)


def option_in(name: str, cell: Any) -> Any:
    """None if the cell is empty. What cannot be converted is left for the request to refuse."""
    if not (text := cell_text(cell)):
        return None
    if name == "avoid":
        return concepts_in(cell)
    if name in FLAGS:
        return _TRUTHS.get(text.lower(), text)
    if name != "topic":
        with suppress(ValueError):
            return int(text) if text.isdecimal() else float(text.replace(",", "."))
    return text

"""A request, checked before any search."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Real
from typing import Any

from conceptweave.errors import RequestError
from conceptweave.language.concepts import Concept, parse_concept
from conceptweave.language.forms import Form, family_of, forms_of
from conceptweave.language.words import count_words

MAX_CONCEPTS = 8
MAX_SENTENCES = 10
MAX_AVOIDED = 1000
_SHORTEST_SENTENCE = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """`avoided` finds any form of an avoided word, in any case, as a whole word."""

    concepts: tuple[Concept, ...]
    n: int = 1
    avoided: re.Pattern[str] | None = None
    max_words: int | None = None

    def forms(self, concept: Concept) -> list[Form]:
        """The forms of `concept` that hold no avoided word."""
        return [form for form in forms_of(concept) if not self.finds_avoided(form.text)]

    def finds_avoided(self, text: str) -> bool:
        return bool(self.avoided and self.avoided.search(text))


def _parse_all(typed: Any, name: str, limit: int) -> tuple[Concept, ...]:
    if isinstance(typed, str | bytes | Mapping) or not isinstance(typed, Iterable):
        raise RequestError(f'{name} must be a list such as ["dog"], not {type(typed).__name__}')
    words = [word for word, _ in zip(typed, range(limit + 1), strict=False)]
    if len(words) > limit:
        raise RequestError(f"{name} holds more than the limit of {limit} words or phrases")
    return tuple(map(parse_concept, words))


@lru_cache(maxsize=64)
def _avoid_pattern(avoid: tuple[Concept, ...]) -> re.Pattern[str] | None:
    forms = sorted({re.escape(form) for concept in avoid for form in family_of(concept)})
    forms = [re.sub("['’]", "['’]", form) for form in forms]
    return re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?!\w)", re.IGNORECASE) if forms else None


def _is_whole(value: Any) -> bool:
    """Data frames give NumPy integers, and write 2 as 2.0 in a column that has gaps."""
    return isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0


def check_options(*, n: Any, avoid: Any, max_words: Any) -> Request:
    """A request with these options and no concepts yet."""
    if not (_is_whole(n) and 1 <= n <= MAX_SENTENCES):
        raise RequestError(f"n must be a whole number from 1 to {MAX_SENTENCES}, not {n!r}")
    if max_words is not None and not (_is_whole(max_words) and max_words >= _SHORTEST_SENTENCE):
        raise RequestError(
            f"max_words must be a whole number, at least {_SHORTEST_SENTENCE}, not {max_words!r}"
        )
    avoided = _avoid_pattern(_parse_all(avoid, "avoid", MAX_AVOIDED))
    return Request(concepts=(), n=int(n), avoided=avoided, max_words=max_words and int(max_words))


def make_request(concepts: Any, *, n: Any = 1, avoid: Any = (), max_words: Any = None) -> Request:
    """Check what a user gave, whatever its types."""
    parsed = _parse_all(concepts, "concepts", MAX_CONCEPTS)
    request = replace(check_options(n=n, avoid=avoid, max_words=max_words), concepts=parsed)
    if not parsed:
        raise RequestError("there are no concepts")
    if max_words and max_words < (needed := sum(count_words(c.text) for c in parsed)):
        raise RequestError(f"max_words is {max_words}, but the concepts alone are {needed} words")
    if clash := next((c for c in parsed if request.finds_avoided(c.text)), None):
        raise RequestError(f"{clash.text!r} is both required and avoided")
    return request


def concepts_of(row: Mapping[str, Any]) -> Any:
    """A row's `concepts`, or CommonGen's `concept_set`; None if it has neither."""
    if "concepts" not in row and isinstance(row.get("concept_set"), str):
        return row["concept_set"].split("#")
    return row.get("concepts")


def request_from_row(row: Any, defaults: Mapping[str, Any]) -> Request:
    """`row` is a list of concepts, or a mapping with options of its own. Its `avoid` only adds."""
    if not isinstance(row, Mapping):
        return make_request(row, **defaults)
    if (concepts := concepts_of(row)) is None:
        raise RequestError("the row has neither `concepts` nor `concept_set`")
    own = {name: row[name] for name in defaults if row.get(name) is not None}
    if "avoid" in own:
        lists = (_parse_all(each["avoid"], "avoid", MAX_AVOIDED) for each in (defaults, own))
        own["avoid"] = [str(word) for words in lists for word in words]
    return make_request(concepts, **{**defaults, **own})

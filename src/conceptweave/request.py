"""A request, checked before any search."""

import math
import re
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Real
from typing import Any, TypedDict

from conceptweave.errors import RequestError
from conceptweave.language.concepts import Concept, parse_concept
from conceptweave.language.forms import Form, allowed_forms, family_of, particle_of
from conceptweave.language.words import count_words

MAX_CONCEPTS = 20
MAX_BYTES = 400  # of all the concepts; a rare script takes a piece for each byte
MAX_SENTENCES = 10
MAX_AVOIDED = 1000
_MAX_SEED = 2**63 - 1
_SHORTEST_SENTENCE = 2


class Options(TypedDict, total=False):
    """What a user may set beside the concepts, for a call or for one row."""

    n: int
    avoid: Iterable[str]
    max_words: int | None
    seed: int | None
    topic: str | None
    ordered: bool
    exact: bool
    simple: bool
    cloze: bool


OPTIONS = tuple(Options.__annotations__)
FLAGS = ("ordered", "exact", "simple", "cloze")


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """`avoided` finds any form of an avoided word, in any case, as a whole word."""

    concepts: tuple[Concept, ...]
    n: int = 1
    avoided: re.Pattern[str] | None = None
    avoided_phrasals: tuple[Concept, ...] = ()  # which the pattern cannot find when split
    max_words: int | None = None
    seed: int | None = None
    topic: str = ""
    ordered: bool = False
    exact: bool = False
    simple: bool = False
    cloze: bool = False

    def forms(self, concept: Concept) -> list[Form]:
        """The forms of `concept` that hold no avoided word."""
        forms = allowed_forms(concept, exact=self.exact)
        return [form for form in forms if not self.finds_avoided(form.text)]

    def in_reading_order(self) -> "Request":
        """The concepts' order matters only if it is to be kept."""
        return (
            self if self.ordered else replace(self, concepts=tuple(sorted(self.concepts, key=str)))
        )

    def finds_avoided(self, text: str) -> bool:
        return bool(self.avoided and self.avoided.search(text))


def _parse_all(typed: Any, name: str, limit: int) -> tuple[Concept, ...]:
    if isinstance(typed, str | bytes | Mapping) or not isinstance(typed, Iterable):
        raise RequestError(f'{name} must be a list such as ["dog"], not {type(typed).__name__}')
    words = [word for word, _ in zip(typed, range(limit + 1), strict=False)]
    if len(words) > limit:
        raise RequestError(f"{name} holds more than the limit of {limit} words or phrases")
    return tuple(map(parse_concept, words))


def _avoid_list(options: Mapping[str, Any]) -> tuple[Concept, ...]:
    return (
        () if options.get("avoid") is None else _parse_all(options["avoid"], "avoid", MAX_AVOIDED)
    )


@lru_cache(maxsize=64)
def _avoid_pattern(avoid: tuple[Concept, ...]) -> re.Pattern[str] | None:
    forms = sorted({re.escape(form) for concept in avoid for form in family_of(concept)})
    forms = [re.sub(r"\\[ -]", "[ -]", re.sub("['’]", "['’]", form)) for form in forms]
    return (
        re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?:n['’]t|not)?(?!\w)", re.IGNORECASE)
        if forms
        else None
    )


def _whole(options: Mapping[str, Any], name: str, low: int, high: float) -> int | None:
    """Data frames give NumPy integers, and write 2 as 2.0 in a column that has gaps."""
    value: Any = options.get(name)
    if value is None:
        return None
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and value % 1 == 0 and low <= value <= high):
        limits = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
        raise RequestError(f"{name} must be a whole number {limits}, not {reprlib.repr(value)}")
    return int(value)


def _flag(options: Mapping[str, Any], name: str) -> bool:
    if (value := options.get(name)) is not None and (
        isinstance(value, Iterable) or value not in (0, 1)
    ):
        raise RequestError(f"{name} must be true or false, not {reprlib.repr(value)}")
    return bool(value)


def _topic(typed: Any) -> str:
    if typed is None or (isinstance(typed, str) and not typed.strip()):
        return ""
    try:
        return parse_concept(typed.replace("_", " ") if isinstance(typed, str) else typed).text
    except RequestError as error:
        raise RequestError(str(error).replace("concept", "topic", 1)) from error


def check_options(options: Mapping[str, Any]) -> Request:
    """A request with these options and no concepts yet."""
    if unknown := sorted(options.keys() - OPTIONS):
        raise RequestError(f"there is no option {unknown[0]!r}; there are {', '.join(OPTIONS)}")
    avoid = _avoid_list(options)
    return Request(
        concepts=(),
        n=_whole(options, "n", 1, MAX_SENTENCES) or 1,
        avoided=_avoid_pattern(avoid),
        avoided_phrasals=tuple(filter(particle_of, avoid)),
        max_words=_whole(options, "max_words", _SHORTEST_SENTENCE, math.inf),
        seed=_whole(options, "seed", 0, _MAX_SEED),
        topic=_topic(options.get("topic")),
        **{name: _flag(options, name) for name in FLAGS},
    )


def make_request(concepts: Any, **options: Any) -> Request:
    """Check what a user gave, whatever its types."""
    parsed = _parse_all(concepts, "concepts", MAX_CONCEPTS)
    request = replace(check_options(options), concepts=parsed)
    max_words = request.max_words
    if not parsed:
        raise RequestError("there are no concepts")
    if sum(len(concept.text.encode()) for concept in parsed) > MAX_BYTES:
        raise RequestError(f"the concepts together are over the limit of {MAX_BYTES} bytes")
    if max_words and max_words < (needed := sum(count_words(c.text) for c in parsed)):
        raise RequestError(f"max_words is {max_words}, but the concepts alone are {needed} words")
    if clash := next((c for c in parsed if request.finds_avoided(c.text)), None):
        raise RequestError(f"{clash.text!r} is both required and avoided")
    return request


def request_from_row(row: Any, defaults: Mapping[str, Any]) -> Request:
    """`row` is a list of concepts, or a mapping with options of its own. Its `avoid` only adds."""
    if not isinstance(row, Mapping):
        return make_request(row, **defaults)
    concepts = row.get("concepts")
    if concepts is None and isinstance(row.get("concept_set"), str):
        concepts = row["concept_set"].split("#")
    if concepts is None:
        raise RequestError("the row has neither `concepts` nor `concept_set`")
    own = {name: row[name] for name in OPTIONS if row.get(name) is not None}
    if "avoid" in own:
        own["avoid"] = [str(word) for each in (defaults, own) for word in _avoid_list(each)]
    return make_request(concepts, **{**defaults, **own})

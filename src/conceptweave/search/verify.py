"""The guarantee, checked on final text."""

import math
from dataclasses import dataclass

from conceptweave.language.concepts import Concept
from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.language.spans import Use, assign_uses, find_uses
from conceptweave.language.tagger import Tagged, shipped_tagger
from conceptweave.language.words import STOPS, count_words
from conceptweave.request import Request
from conceptweave.search.pieces import FUNCTION_WORDS


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """An ended hypothesis. It keeps the guarantee if it has no `faults`.

    `coverage` is the share of concepts present times the share in the right part of speech.
    `certainty` is the log-probability that the tagger is right about the concepts.
    `weak_verbs` counts verb concepts that a reader might not take for verbs.
    `misused` are the forms that it has only in the wrong part of speech.
    Candidates with the same `gist` differ only in articles, number or tense.
    """

    text: str
    score: float
    uses: list[Use | None]
    coverage: float
    certainty: float
    weak_verbs: int
    faults: list[str]
    misused: list[tuple[Concept, str]]
    gist: tuple[str, ...]


def _is_complete(tagged: Tagged) -> bool:
    """It has a stop, a main verb, and a subject unless it is a command or a question."""
    if not (tagged.text.endswith(STOPS) and tagged.has_main_verb):
        return False
    is_command = shipped_lexicon().entry(tagged.words[0].text.lower(), "V") is not None
    return tagged.labels[0] != "MAIN" or is_command or tagged.text.endswith("?")


def _is_weak_verb(tagged: Tagged, i: int) -> bool:
    """Trailing ("walks and sleeping.") or a participle before a noun ("knitting yarn")."""
    if tagged.labels[i] != "VERB":
        return False
    is_participle = tagged.words[i].text.endswith(("ing", "ed"))
    if i and shipped_lexicon().lemma(tagged.words[i - 1].text, "V") in ("be", "have"):
        return False
    return i == len(tagged.words) - 2 or (is_participle and tagged.tags[i + 1 : i + 2] == ["N"])


def _other_faults(request: Request, tagged: Tagged, uses: list[Use | None]) -> list[str]:
    text = tagged.text
    broken = {
        "it is not a complete sentence": not _is_complete(tagged),
        "it starts in lower case": text[:1].islower()
        and not any(use and use.start == 0 for use in uses),
        "it holds a broken character": text.count("\ufffd")
        > sum(text.count("\ufffd", use.start, use.end) for use in uses if use),
        "it holds an avoided word": request.finds_avoided(text),
        f"it has over {request.max_words} words": count_words(text)
        > (request.max_words or math.inf),
    }
    return [fault for fault, is_broken in broken.items() if is_broken]


def verify(request: Request, text: str, score: float) -> Candidate:
    tagged, concepts = shipped_tagger().tag(text), request.concepts
    found = [find_uses(concept, tagged) for concept in concepts]
    uses = assign_uses([[use for use in options if use.has_right_pos] for options in found])
    present = uses if all(uses) else assign_uses(found)
    faults = [
        f"{concept.text!r} is not used as {concept.pos or 'itself'}"
        if anywhere
        else f"{concept.text!r} is missing"
        for concept, use, anywhere in zip(concepts, uses, present, strict=True)
        if not use
    ]
    heads = [use.head for concept, use in zip(concepts, uses, strict=True) if use and concept.pos]
    lemmas = (shipped_lexicon().lemma(word.text.lower()) for word in tagged.words[:-1])
    return Candidate(
        text=text,
        score=score,
        certainty=sum(math.log(tagged.confidence[head]) for head in heads),
        weak_verbs=sum(_is_weak_verb(tagged, head) for head in heads),
        uses=uses,
        coverage=sum(map(bool, present)) * sum(map(bool, uses)) / len(concepts) ** 2,
        faults=faults + _other_faults(request, tagged, uses),
        misused=[
            (concept, text[use.start : use.end].lower())
            for concept, options in zip(concepts, found, strict=True)
            if not any(use.has_right_pos for use in options)
            for use in options
        ],
        gist=tuple(lemma for lemma in lemmas if lemma not in FUNCTION_WORDS),
    )

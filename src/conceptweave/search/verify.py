"""The guarantee, checked on final text."""

import math
from dataclasses import dataclass

from conceptweave.language.concepts import Concept
from conceptweave.language.forms import forms_of
from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.language.spans import Use, assign_uses, find_uses
from conceptweave.language.tagger import Tagged, shipped_tagger
from conceptweave.language.word_lists import is_common, offensive_words
from conceptweave.language.words import STOPS, Word, count_words
from conceptweave.request import Request
from conceptweave.search.pieces import FUNCTION_WORDS, lemma_of_word

_CERTAINTY_WEIGHT = 0.3
_WEAK_VERB_PENALTY = 1.2
_MOST_SHARED = 0.65


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """An ended hypothesis. It keeps the guarantee if it has no `faults`.

    `score` is the search's, less penalties for a doubtful tag or a verb that reads like none.
    `coverage` is the share of concepts present times the share in the right part of speech.
    `misused` are the forms that it has only in the wrong part of speech.
    `weak` are the forms of verbs that a reader might take for another part of speech, or that
    disagree with their subject.
    `lemmas` are those of its words outside the concepts.
    """

    text: str
    tagged: Tagged
    score: float
    uses: list[Use | None]
    coverage: float
    faults: list[str]
    misused: list[tuple[Concept, str]]
    weak: list[tuple[Concept, str]]
    lemmas: frozenset[str]

    def differs_from(self, other: "Candidate") -> bool:
        """In more than function words, and with neither's words mostly among the other's."""
        ours, theirs = self.lemmas, other.lemmas
        is_apart = len(ours & theirs) <= _MOST_SHARED * min(len(ours), len(theirs))
        return is_apart and not ours ^ theirs <= FUNCTION_WORDS


def _is_complete(tagged: Tagged) -> bool:
    """It has a stop, a main verb, and a subject unless it is a command or a question."""
    if not (tagged.text.endswith(STOPS) and tagged.has_main_verb):
        return False
    is_command = shipped_lexicon().entry(tagged.words[0].text.lower(), "V") is not None
    return tagged.labels[0] != "MAIN" or is_command or tagged.text.endswith("?")


def _has_wrong_article(tagged: Tagged) -> bool:
    """As in "a bats are". Compounds such as "a sports car" are fine."""
    words, labels, lexicon = tagged.words, tagged.labels, shipped_lexicon()
    return any(
        words[i - 1].text.lower() in ("a", "an")
        and labels[i] == "NOUN" != labels[i + 1]
        and lexicon.lemma(words[i].text, "N") != words[i].text
        and not lexicon.entry(words[i].text, "N")
        for i in range(1, len(words) - 1)
    )


def _disagrees(tagged: Tagged, i: int) -> bool:
    """A regular verb's bare form follows a singular subject: "The girl water the plants"."""
    if tagged.labels[i] != "MAIN" or tagged.labels[:i][-1:] != ["NOUN"]:
        return False
    lexicon, subject = shipped_lexicon(), tagged.words[i - 1].text.lower()
    word = tagged.words[i].text
    verb = lexicon.entry(word, "V") if lexicon.lemma(word, "V") == word else None  # not "fell"
    return (
        {*tagged.labels[:i]} <= {"DET", "PRON", "ADJ", "NOUN"}
        and subject != "people"
        and [entry.lemma for entry in lexicon.readings(subject, "N")] == [subject]
        and not subject.endswith("s")
        and any(form.endswith("ed") for form in (verb.inflections if verb else ()))
    )


def _is_weak_verb(tagged: Tagged, i: int) -> bool:
    """One that could pass for a noun or an adjective.

    It trails ("walks and sleeping."), stands before a noun ("knitting yarn") or after "of" ("the
    art of knitting"), or looks like the end of a list of nouns ("on a bench and talks to him").
    """
    word, lexicon = tagged.words[i].text, shipped_lexicon()
    if tagged.labels[i] != "VERB" or (
        i and lexicon.lemma(tagged.words[i - 1].text, "V") in ("be", "have")
    ):
        return False
    if tagged.labels[max(0, i - 2) : i] == ["NOUN", "CCONJ"] and lexicon.readings(word, "N"):
        return tagged.labels[i + 1 : i + 2] not in (["DET"], ["PRON"])
    if word.endswith("ing") and i and tagged.words[i - 1].text == "of":
        return True
    is_participle = word.endswith(("ing", "ed"))
    return i == len(tagged.words) - 2 or (is_participle and tagged.tags[i + 1 : i + 2] == ["N"])


def _other_faults(request: Request, text: str, tagged: Tagged, others: list[Word]) -> list[str]:
    """`others` are the words outside the concepts."""
    asked = [form.text for concept in request.concepts for form in forms_of(concept)]
    offensive = offensive_words(text)
    broken = {
        "it is not a complete sentence": not _is_complete(tagged),
        "it starts in lower case": text[:1].islower() and others[:1] == tagged.words[:1],
        "it has 'a' before a plural": _has_wrong_article(tagged),
        "it holds a broken character": any("\ufffd" in word.text for word in others),
        "it holds an avoided word": request.finds_avoided(text)
        or any(find_uses(verb, tagged) for verb in request.avoided_phrasals),
        "it holds an offensive word": offensive and offensive - offensive_words(" ".join(asked)),
        "it would show an answer of its cloze": request.cloze
        and {word.text.lower() for word in others} & {a.lower() for a in asked} - FUNCTION_WORDS,
        "it holds an uncommon word": request.simple and not all(is_common(w.text) for w in others),
        f"it has over {request.max_words} words": count_words(text)
        > (request.max_words or math.inf),
    }
    return [fault for fault, is_broken in broken.items() if is_broken]


def _fault(concept: Concept, *, is_present: bool, has_right_pos: bool) -> str:
    if has_right_pos:
        return f"{concept.text!r} is out of order"
    if is_present:
        return f"{concept.text!r} is not used as {concept.pos or 'itself'}"
    return f"{concept.text!r} is missing"


def verify(request: Request, text: str, score: float) -> Candidate:
    tagged, concepts = shipped_tagger().tag(text), request.concepts
    found = [find_uses(concept, tagged, exact=request.exact) for concept in concepts]
    right = [[use for use in options if use.has_right_pos] for options in found]
    uses = assign_uses(right, ordered=request.ordered)
    present, unordered = (uses, uses) if all(uses) else (assign_uses(found), assign_uses(right))
    faults = [
        _fault(concept, is_present=bool(present[i]), has_right_pos=bool(unordered[i]))
        for i, concept in enumerate(concepts)
        if not uses[i]
    ]
    taken = sum(use.characters for use in uses if use)
    others = [word for word in tagged.words if not taken >> word.start & 1]
    checked = [
        (concept, use) for concept, use in zip(concepts, uses, strict=True) if use and concept.pos
    ]
    weak = [
        (concept, text[use.start : use.end])
        for concept, use in checked
        if _is_weak_verb(tagged, use.head) or _disagrees(tagged, use.head)
    ]
    certainty = sum(math.log(tagged.confidence[use.head]) for _, use in checked)
    score += _CERTAINTY_WEIGHT * certainty - _WEAK_VERB_PENALTY * len(weak)
    return Candidate(
        text=text,
        tagged=tagged,
        score=score,
        uses=uses,
        coverage=sum(map(bool, present)) * sum(map(bool, uses)) / len(concepts) ** 2,
        faults=faults + _other_faults(request, text, tagged, others),
        misused=[
            (concept, text[use.start : use.end].lower())
            for concept, options, good in zip(concepts, found, right, strict=True)
            if not good
            for use in options
        ],
        weak=weak,
        lemmas=frozenset(lemma_of_word(word.text) for word in others if word.text[0].isalnum()),
    )

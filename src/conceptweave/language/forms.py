"""The forms in which a concept may appear."""

import re
from dataclasses import dataclass
from functools import lru_cache

from conceptweave.language.concepts import TAGS, Concept
from conceptweave.language.lexicon import shipped_lexicon

_PREPOSITIONS = frozenset({"of", "in", "on", "at", "to", "for", "by", "with", "from", "de"})
_PARTICLES = _PREPOSITIONS | {"up", "down", "out", "off", "over", "away", "back", "around"}
# Those that may follow the object: "picks the toy up", but never "looks the baby after".
_SEPARABLE = frozenset(
    {
        "up",
        "down",
        "out",
        "off",
        "on",
        "in",
        "over",
        "away",
        "back",
        "around",
        "apart",
        "aside",
        "together",
    }
)
_PERSON = frozenset({"person", "people"})  # two lemmas in the lexicon, one word to a reader
_VERB_PREFIX = re.compile(r"(un|re|out|over|under|mis|pre|co)(\w{3,})")
_SHORT_SYLLABLE = re.compile(r"(qu|[^aeiou])*[aeiou][^aeiouwxy]")


@dataclass(frozen=True, slots=True)
class Form:
    """A spelling that meets a concept if the word at character `head` is tagged `pos`.

    An empty `pos` accepts any tag.
    """

    text: str
    pos: str
    head: int


def regular_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def regular_verb(verb: str) -> tuple[str, str, str]:
    """The -s, -ed and -ing forms by the spelling rules."""
    stem = verb + verb[-1] if _SHORT_SYLLABLE.fullmatch(verb) else verb
    past = re.sub(r"(?<=[^aeiou])y$", "i", stem).removesuffix("e") + "ed"
    ongoing = re.sub(r"(?<=[^eoy])e$", "", re.sub(r"ie$", "y", stem)) + "ing"
    return regular_s(verb), past, ongoing


def _inflect_word(word: str, pos: str, *, coin: bool) -> tuple[str, ...]:
    """Only verbs are coined: a sentence can do without a plural that may not exist."""
    lexicon = shipped_lexicon()
    if len(word) > 1 and (entry := lexicon.entry(word, pos)):  # "is" is no plural of "I"
        return entry.inflections
    if coin and pos == "N" and len(word) > 3 and lexicon.entry(plural := regular_s(word), pos):
        return (plural,)  # "goggles" and "trousers" are known only as plurals
    is_inflected = lexicon.readings(word, pos) or re.search(r"(..[^e]ed|...ing|[^su]s)$", word)
    if not coin or pos != "V" or is_inflected or not re.fullmatch("[a-z]{2,}", word):
        return ()
    if (split := _VERB_PREFIX.fullmatch(word)) and (root := lexicon.entry(split[2], "V")):
        return tuple(split[1] + inflection for inflection in root.inflections)
    return regular_verb(word)


def _usual_pos(word: str) -> str:
    entry = shipped_lexicon().likeliest(word)
    return entry.pos if entry else ""


def _verb_share(word: str) -> float:
    readings = shipped_lexicon().readings(word)
    return sum(e.uses + 1 for e in readings if e.pos == "V") / max(
        1, sum(e.uses + 1 for e in readings)
    )


def _head(text: str, pos: str) -> tuple[int, int]:
    """Where the part of `text` that inflects starts and ends."""
    parts = list(re.finditer(r"[^ -]+", text))
    if len(parts) < 2:
        return 0, len(text)
    words = [part[0].lower() for part in parts]
    if pos == "V":
        # "ice skate" and "double-check" inflect at the end; "pick up" and "board plane" do not.
        is_compound = " " not in text or (
            len(words) == 2 and _verb_share(words[1]) > _verb_share(words[0]) < 0.5
        )
        ends_in_verb = words[-1] not in _PARTICLES and (
            shipped_lexicon().entry(words[-1], "V") or _verb_share(words[-1]) > 0.5
        )
        return parts[-1 if is_compound and ends_in_verb else 0].span()
    before_preposition = (i for i, word in enumerate(words[1:-1]) if word in _PREPOSITIONS)
    return parts[next(before_preposition, -1)].span()


def _inflect(text: str, pos: str, *, coin: bool) -> list[Form]:
    start, end = _head(text, pos)
    head = text[start:end]
    if head != text:
        if whole := shipped_lexicon().entry(text, pos):  # "attorneys general", "passers-by"
            return [Form(inflection, pos, 0) for inflection in whole.inflections]
        if pos in ("ADJ", "ADV") or (not coin and _usual_pos(head.lower()) != pos):
            return []
    forms = []
    for inflection in _inflect_word(head.lower(), pos, coin=coin):
        kept = next(
            (i for i, c in enumerate(head.lower()) if inflection[i : i + 1] != c), len(head)
        )
        cased = head[:kept] + inflection[kept:]
        forms.append(Form(text[:start] + cased + text[end:], pos, start))
    return forms


@lru_cache(maxsize=8192)
def forms_of(concept: Concept) -> tuple[Form, ...]:
    """The typed form, then its inflections. An untagged name, or a word in capitals, has none."""
    text, pos = concept.text, concept.pos
    has_head = pos in ("N", "V") or " " not in text  # no word of "at last_ADV" is an adverb
    forms = [Form(text, pos if has_head else "", _head(text, pos)[0])]
    if pos and not text.isupper():
        forms += _inflect(text, pos, coin=True)
    elif text.islower():
        forms += [form for tag in TAGS for form in _inflect(text, tag, coin=False)]
    return tuple(dict.fromkeys(forms))


def allowed_forms(concept: Concept, *, exact: bool) -> tuple[Form, ...]:
    return forms_of(concept)[: 1 if exact else None]


@lru_cache(maxsize=8192)
def particle_of(concept: Concept) -> str:
    """The second word of a phrasal verb that an object may split, or else nothing."""
    verb, _, rest = concept.text.partition(" ")
    is_verb = concept.pos == "V" or (not concept.pos and _usual_pos(verb) == "V")
    return rest if is_verb and rest in _SEPARABLE else ""


@lru_cache(maxsize=8192)
def lemma_of(concept: Concept) -> str:
    """The concept in lower case, with its head uninflected."""
    text = concept.text.lower()
    start, end = _head(text, concept.pos)
    return text[:start] + shipped_lexicon().lemma(text[start:end], concept.pos) + text[end:]


def family_of(concept: Concept) -> set[str]:
    """Every lower-case form of each word that the concept may be: what avoiding it rules out."""
    lexicon, text = shipped_lexicon(), concept.text.lower()
    bases = {text, lemma_of(concept), *(e.lemma for e in lexicon.readings(text, concept.pos))}
    bases |= _PERSON if bases & _PERSON else set()
    forms = {form.text for base in bases for form in forms_of(Concept(base, concept.pos))}
    if len(text) > 3 and not lexicon.readings(text):  # a new word, and not "a" or "we"
        forms |= {guess for guess in regular_verb(text) if not lexicon.readings(guess)}
        forms |= {text.removesuffix("s")} if not lexicon.readings(text[:-1]) else set()
    elif concept.text.isupper() and len(text) > 1 and not lexicon.readings(f"{text}s"):
        forms.add(f"{text}s")  # "TVs"
    return forms

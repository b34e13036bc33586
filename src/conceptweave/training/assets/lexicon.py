"""Builds the lexicon: lemminflect's tables, corrected by WordNet and by attested counts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import lemminflect

from conceptweave.language.forms import regular_s, regular_verb
from conceptweave.language.lexicon import Entry
from conceptweave.training.assets import wordnet
from conceptweave.training.assets.parsing import TAGS, Parse

_UNIVERSAL = {"N": "NOUN", "V": "VERB", "ADJ": "ADJ", "ADV": "ADV"}


def build_lexicon(parses: Sequence[Parse], wordnet_folder: Path) -> Iterator[Entry]:
    tokens = [token for parsed in parses for token in parsed.tokens]
    seen = Counter(token.text.lower() for token in tokens)
    edited = wordnet.gloss_words(wordnet_folder)
    uses = wordnet.sense_counts(wordnet_folder)
    uses.update((token.lemma.lower(), TAGS.get(token.pos, "")) for token in tokens)

    def is_attested(form: str, lemma: str, pos: str) -> bool:
        """Captions hold slips such as "furnitures", so a few uses in them prove nothing."""
        is_edited = edited[form] >= max(1, edited[lemma] / 100)
        return is_edited or seen[form] >= 2 + min(seen[lemma], uses[lemma, pos]) / 20

    for pos, universal in _UNIVERSAL.items():
        irregular = wordnet.exceptions(wordnet_folder, pos)
        listed = wordnet.lemmas(wordnet_folder, pos)
        for lemma in sorted(listed | {word for word, tag in uses if tag == pos}):
            table = lemminflect.getAllInflections(lemma, universal) if lemma.isalpha() else {}
            forms = {form for group in table.values() for form in group}
            exceptions = irregular.get(lemma, set())
            is_used = lemma.isalpha() and lemma in listed and (pos == "V" or uses[lemma, pos])
            if not (table or is_used or (exceptions and lemma in listed)):
                continue
            if pos == "V":
                if "VBG" not in table and is_used:  # unknown to it, or known only as a modal
                    forms |= _verb_by_rule(lemma, exceptions)
            elif pos != "N" or lemma in table.get("NNS", [lemma]):  # it may have no such forms
                guesses = forms | ({regular_s(lemma)} if pos == "N" else set())
                forms = {form for form in guesses if is_attested(form, lemma, pos)}
            inflections = (f for f in (forms | exceptions) - {lemma} if _is_like(f, lemma))
            entry = Entry(lemma, pos, uses[lemma, pos], tuple(sorted(inflections)))
            if lemma.isalpha() or (pos == "N" and entry.inflections):
                yield entry


def _verb_by_rule(lemma: str, exceptions: set[str]) -> set[str]:
    """The regular forms that no exception replaces."""
    present, past, ongoing = regular_verb(lemma)
    forms = {present}
    if all(form.endswith(("ing", "s")) for form in exceptions):
        forms.add(past)
    if not any(form.endswith("ing") for form in exceptions):
        forms.add(ongoing)
    return forms


def _is_like(form: str, lemma: str) -> bool:
    """The tables also list respellings, such as "baby-sat" for "babysit"."""
    return all(form.count(mark) == lemma.count(mark) for mark in " -'")

"""Finding where a finished sentence meets its concepts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from conceptweave.language.concepts import Concept
from conceptweave.language.forms import Form, allowed_forms, particle_of
from conceptweave.language.tagger import Tagged
from conceptweave.language.words import Word, capitalise

_OBJECT_WORDS = 4
_AFTER_PARTICLE = frozenset({"PUNCT", "CCONJ", "SCONJ", "PART"})
_IN_OBJECT = frozenset({"DET", "PRON", "NUM", "ADJ", "NOUN", "PROPN", "PART"})


@dataclass(frozen=True, slots=True)
class Use:
    """A concept's form at characters `start` to `end`, whose head is word number `head`.

    The `particle` of a split phrasal verb stands apart.
    """

    start: int
    end: int
    head: int
    has_right_pos: bool
    particle: Word | None = None

    @property
    def parts(self) -> list[tuple[int, int]]:
        return [(self.start, self.end), *([self.particle[1:]] if self.particle else [])]

    @property
    def characters(self) -> int:
        """Those that it occupies, as bits."""
        return sum((1 << end) - (1 << start) for start, end in self.parts)


def _whole_uses(forms: Iterable[Form], sentence: Tagged) -> list[Use]:
    ends = {word.end for word in sentence.words}
    uses: dict[tuple[int, int], Use] = {}
    for form in forms:
        if form.text[1:] not in sentence.text:
            continue
        places = [(0, capitalise(form.text))]
        if form.text in sentence.text:
            places += [(word.start, form.text) for word in sentence.words]
        for start, spelling in places:
            if sentence.text.startswith(spelling, start) and (end := start + len(spelling)) in ends:
                head = next(i for i, w in enumerate(sentence.words) if w.end > start + form.head)
                is_right = form.pos in ("", sentence.tags[head])
                if is_right or (start, end) not in uses:
                    uses[start, end] = Use(start, end, head, is_right)
    return list(uses.values())


def _split_uses(forms: Sequence[Form], particle: str, sentence: Tagged) -> Iterator[Use]:
    """The verb, a short object, and a particle that is not the preposition of another noun."""
    verbs = (Form(form.text.removesuffix(f" {particle}"), "V", 0) for form in forms)
    labels = sentence.labels
    for verb in _whole_uses(verbs, sentence):
        for i in range(verb.head + 2, min(verb.head + _OBJECT_WORDS + 2, len(labels) - 1)):
            if labels[i - 1] not in _IN_OBJECT or not verb.has_right_pos:
                break
            is_particle = labels[i] in ("PARTICLE", "ADV") or labels[i + 1] in _AFTER_PARTICLE
            if sentence.words[i].text == particle and is_particle:
                yield replace(verb, particle=sentence.words[i])


def find_uses(concept: Concept, sentence: Tagged, *, exact: bool = False) -> list[Use]:
    """Every place where whole words spell a form of `concept`, in any part of speech."""
    forms = allowed_forms(concept, exact=exact)
    uses = _whole_uses(forms, sentence)
    if not exact and (particle := particle_of(concept)):
        uses += _split_uses(forms, particle, sentence)
    return uses


def _are_apart(uses: Sequence[Use]) -> bool:
    parts = sorted(part for use in uses for part in use.parts)
    return all(earlier[1] <= later[0] for earlier, later in pairwise(parts))


def assign_uses(options: Sequence[Sequence[Use]], *, ordered: bool = False) -> list[Use | None]:
    """Give as many concepts as possible one of their `options`, no two overlapping.

    If `ordered`, each must also start after the one before it.
    """
    firsts = [uses[0] for uses in options if uses]
    if len(firsts) == len(options) and not ordered and _are_apart(firsts):
        return list(firsts)
    # Partial assignments that occupy the same characters have the same futures: keep the fullest.
    best: dict[int, list[Use | None]] = {0: []}
    for uses in options:
        extended: dict[int, list[Use | None]] = {}
        for taken, chosen in best.items():
            last = max((use.start for use in chosen if use), default=-1) if ordered else -1
            for use in (*(use for use in uses if use.start > last), None):
                characters = use.characters if use else 0
                rival = extended.get(taken | characters)
                longer = [*chosen, use]
                if not taken & characters and (not rival or longer.count(None) < rival.count(None)):
                    extended[taken | characters] = longer
        best = extended
    return min(best.values(), key=lambda chosen: chosen.count(None))

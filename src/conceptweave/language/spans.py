"""Finding where a finished sentence meets its concepts."""

from collections.abc import Sequence
from dataclasses import dataclass

from conceptweave.language.concepts import Concept
from conceptweave.language.forms import forms_of
from conceptweave.language.tagger import Tagged
from conceptweave.language.words import capitalise


@dataclass(frozen=True, slots=True)
class Use:
    """A concept's form at characters `start` to `end`, whose head is word number `head`."""

    start: int
    end: int
    head: int
    has_right_pos: bool


def find_uses(concept: Concept, sentence: Tagged) -> list[Use]:
    """Every place where whole words spell a form of `concept`, in any part of speech."""
    ends = {word.end for word in sentence.words}
    uses: dict[tuple[int, int], Use] = {}
    for form in forms_of(concept):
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


def assign_uses(options: Sequence[Sequence[Use]]) -> list[Use | None]:
    """Give as many concepts as possible one of their `options`, no two overlapping."""
    # Partial assignments that occupy the same characters have the same futures: keep the fullest.
    best: dict[int, list[Use | None]] = {0: []}
    for uses in options:
        extended: dict[int, list[Use | None]] = {}
        for taken, chosen in best.items():
            for use in (*uses, None):
                characters = (1 << use.end) - (1 << use.start) if use else 0
                rival = extended.get(taken | characters)
                longer = [*chosen, use]
                if not taken & characters and (not rival or longer.count(None) < rival.count(None)):
                    extended[taken | characters] = longer
        best = extended
    return min(best.values(), key=lambda chosen: chosen.count(None))

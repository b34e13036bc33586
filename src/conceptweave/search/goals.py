"""What a search works towards for each concept."""

import math
from collections.abc import Collection, Mapping

from conceptweave.language.concepts import Concept
from conceptweave.language.forms import lemma_of, particle_of
from conceptweave.request import Request
from conceptweave.search.constraints import Goal

# Words that settle the part of speech of the word after them, surest first.
_CUES = {"N": ("the",), "V": ("will", "to"), "ADJ": ("very", "is", "are", "was")}
_INFLECTED_VERB_CUES = ("is", "was", "has", "he", "she")


def _spellings(
    request: Request, concept: Concept, misused: Collection[str], is_last: bool
) -> tuple[str, ...]:
    """The concept's forms. `misused` ones took the wrong part of speech in an earlier search.

    The search cannot see parts of speech, so it would count those as met again. They now count
    only after a cue: "to book", "the swim". In the last search, only the surest cue will do.
    """
    forms = tuple(dict.fromkeys(form.text for form in request.forms(concept)))
    if not misused:
        return forms
    is_inflected = concept.pos == "V" and lemma_of(concept) != concept.text.lower()
    cues = _INFLECTED_VERB_CUES if is_inflected else _CUES.get(concept.pos, ())
    cued = (f"{cue} {concept.text}" for cue in cues)
    allowed = [text for text in cued if not request.finds_avoided(text)]
    if is_last and allowed:
        return (allowed[0],)
    return (*(form for form in forms if form.lower() not in misused), *allowed) or forms


def make_goals(
    request: Request,
    misused: Mapping[Concept, Collection[str]],
    *,
    may_split: bool,
    is_last: bool = False,
) -> list[Goal]:
    """Goal i completes concept i. A phrasal verb that may be split has a further one, its verb."""
    concepts = request.concepts
    goals: list[Goal] = []
    verbs: list[Goal] = []
    begun = 0  # the goal that begins the previous concept, if the order is to be kept
    for i, concept in enumerate(concepts):
        # A verb in first place is nearly always a fragment, a modifier or a dangling participle.
        # But in two or three words, a command may be all that fits.
        may_open = concept.pos != "V" or (request.max_words or math.inf) <= len(concepts) + 1
        goal = Goal(
            _spellings(request, concept, misused.get(concept, ()), is_last), may_open, begun
        )
        bit = 1 << i
        if may_split and not request.exact and (particle := particle_of(concept)):
            bit = 1 << len(concepts) + len(verbs)
            heads = tuple(text.removesuffix(f" {particle}") for text in goal.spellings)
            verbs.append(goal._replace(spellings=heads))
            goal = Goal((particle,), may_open=False, after=bit)
        goals.append(goal)
        begun = bit if request.ordered else 0
    return goals + verbs

"""The spellings that a search works towards for each concept."""

from collections.abc import Collection

from conceptweave.language.concepts import Concept
from conceptweave.request import Request

# Words that settle the part of speech of the word after them.
_CUES = {"N": ("the", "a"), "V": ("to", "will"), "ADJ": ("is", "are", "very")}


def spellings(request: Request, concept: Concept, misused: Collection[str] = ()) -> list[str]:
    """The concept's forms. `misused` ones took the wrong part of speech in an earlier search.

    The search cannot see parts of speech, so it would count those as met again. They now count
    only after a cue: "to book", "the swim".
    """
    forms = list(dict.fromkeys(form.text for form in request.forms(concept)))
    if not misused:
        return forms
    cued = (f"{cue} {concept.text}" for cue in _CUES.get(concept.pos, ()))
    allowed = [text for text in cued if not request.finds_avoided(text)]
    return [form for form in forms if form.lower() not in misused] + allowed or forms

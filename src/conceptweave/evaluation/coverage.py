"""How well sentences use their concepts, by the shipped lexicon and tagger."""

from collections.abc import Sequence
from dataclasses import replace

from conceptweave.language.concepts import Concept
from conceptweave.language.spans import find_uses
from conceptweave.language.tagger import shipped_tagger


def _lower(text: str) -> str:
    """Lower case that moves no character."""
    return "".join(character.lower()[0] for character in text)


def _flags(concepts: Sequence[Concept], text: str) -> dict[str, bool]:
    tagged = shipped_tagger().tag(text)
    tagged = replace(tagged, text=_lower(text))  # the benchmark ignores case
    uses = [find_uses(replace(concept, text=_lower(concept.text)), tagged) for concept in concepts]
    return {
        "all_concepts": all(uses),
        "all_pos": all(any(use.has_right_pos for use in found) for found in uses),
        "repeats": any(len(found) > 1 for found in uses),
        "missing_concepts": not all(uses),
        "mismatching_pos": any(not use.has_right_pos for found in uses for use in found),
    }


def coverage_by_sentence(
    concept_sets: Sequence[Sequence[Concept]], texts: Sequence[str]
) -> dict[str, list[bool]]:
    """Parts of speech are judged only if some concept has a tag."""
    rows = [_flags(*pair) for pair in zip(concept_sets, texts, strict=True)]
    has_tags = any(concept.pos for concepts in concept_sets for concept in concepts)
    return {name: [row[name] for row in rows] for name in rows[0] if has_tags or "pos" not in name}

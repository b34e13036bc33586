import pytest

from conceptweave.language.concepts import parse_concept
from conceptweave.language.spans import assign_uses, find_uses
from conceptweave.language.tagger import shipped_tagger


def spans(text, *concepts):
    tagged = shipped_tagger().tag(text)
    options = [find_uses(parse_concept(concept), tagged) for concept in concepts]
    uses = assign_uses([[use for use in found if use.has_right_pos] for found in options])
    return [use and (text[use.start : use.end], use.start) for use in uses]


@pytest.mark.parametrize(
    ("text", "concept", "expected"),
    [
        ("The penguin swims.", "pen", None),
        ("He wears a T-shirt.", "shirt", None),
        ("She can't swim.", "can", None),
        ("The dog's bowl is empty.", "dog", ("dog", 4)),
        ("Dogs bark.", "dog_N", ("Dogs", 0)),
        ("They roast a turkey.", "Turkey", None),
        ("It costs $5.50 today.", "$5", None),
        ("She waters the plants.", "water_V", ("waters", 4)),
        ("She drinks the water.", "water_V", None),
    ],
)
def test_only_whole_words_in_the_asked_part_of_speech_count(text, concept, expected):
    assert spans(text, concept) == [expected]


def test_overlapping_concepts_get_spans_of_their_own():
    text = "The ice cream lies on ice."
    assert spans(text, "ice", "ice cream") == [("ice", 22), ("ice cream", 4)]

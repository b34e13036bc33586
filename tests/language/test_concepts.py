import pytest

from conceptweave import RequestError
from conceptweave.language.concepts import Concept, parse_concept


@pytest.mark.parametrize(
    ("typed", "concept"),
    [
        ("dog", Concept("dog")),
        ("catch_v", Concept("catch", "V")),
        (" ice\u00a0 cream_N ", Concept("ice cream", "N")),
        ("\ufeffcafe\u0301_N", Concept("café", "N")),
    ],
)
def test_a_concept_is_read_as_people_type_it(typed, concept):
    assert parse_concept(typed) == concept


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("dog_X", "unknown tag"),
        ("ice_cream_N", "with spaces"),
        ("_N", "blank"),
        ("a\x00b", "control character"),
        ("x" * 61, "longer than 60"),
        (5, "must be a string"),
    ],
)
def test_a_bad_concept_is_refused_with_its_cause(typed, cause):
    with pytest.raises(RequestError, match=cause):
        parse_concept(typed)

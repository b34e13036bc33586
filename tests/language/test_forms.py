import pytest

from conceptweave.language.concepts import parse_concept
from conceptweave.language.forms import forms_of
from conceptweave.request import make_request


@pytest.mark.parametrize(
    ("typed", "real", "unreal"),
    [
        ("lie_V", {"lay", "lain", "lied", "lying"}, {"lieing"}),
        ("went_V", {"went"}, {"wented", "wents"}),
        ("advice_N", {"advice"}, {"advices"}),
        ("can_N", {"cans"}, {"could"}),
        ("tooth_N", {"teeth"}, {"tooths"}),
        ("father-in-law_N", {"fathers-in-law"}, {"father-in-laws"}),
        ("wake up_V", {"woke up", "wakes up"}, {"wake ups"}),
        ("fire engine_N", {"fire engines"}, {"fires engine"}),
        ("happy_ADJ", {"happier"}, {"happily"}),
        ("board plane_V", {"boarded plane"}, {"board planed"}),
        ("ice skate_V", {"ice skated"}, {"iced skate"}),
        ("plant trees_V", {"planted trees"}, set()),
        ("US_N", {"US"}, {"USes"}),
        ("Rose", {"Rose"}, {"rose", "Roses"}),
        ("rewatch_V", {"rewatches", "rewatched"}, {"rewatchs"}),
    ],
)
def test_forms_are_real_words(typed, real, unreal):
    forms = {form.text for form in forms_of(parse_concept(typed))}
    assert real <= forms
    assert not unreal & forms


@pytest.mark.parametrize(
    ("avoid", "banned", "allowed"),
    [
        ("Swam", "swimming", "swamp"),
        ("lives", "life", "liver"),
        ("person", "people", "personal"),
        ("don’t", "Don't", "do"),
        ("the", "The", "thing"),
        ("I", "I", "is"),
        ("vlog", "vlogging", "vlogger"),
    ],
)
def test_avoiding_a_word_bans_its_whole_family_and_no_other(avoid, banned, allowed):
    request = make_request(["x"], avoid=[avoid])
    assert request.finds_avoided(banned)
    assert not request.finds_avoided(allowed)


def test_a_noun_known_only_in_the_plural_may_be_asked_in_the_singular():
    assert "binoculars" in {form.text for form in forms_of(parse_concept("binocular_N"))}

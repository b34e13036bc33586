import pytest

from conceptweave.language.concepts import parse_concept
from conceptweave.language.forms import family_of, forms_of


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
        ("Rose", {"Rose"}, {"rose", "Roses"}),
        ("rewatch_V", {"rewatches", "rewatched"}, {"rewatchs"}),
    ],
)
def test_forms_are_real_words(typed, real, unreal):
    forms = {form.text for form in forms_of(parse_concept(typed))}
    assert real <= forms
    assert not unreal & forms


def test_avoiding_an_inflected_word_avoids_its_whole_family():
    assert {"swim", "swims", "swum", "swimming"} <= family_of(parse_concept("Swam"))

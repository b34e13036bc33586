"""The guarantee and the Python interface, on the shipped model."""

import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conceptweave import Generator, RequestError
from conceptweave.language.concepts import parse_concept
from conceptweave.language.forms import forms_of
from conceptweave.language.tagger import shipped_tagger

WORDS = [
    "goat_N", "knife_N", "train_V", "train_N", "watch_V", "watch", "run_N", "sing_V", "woman_N",
    "slowly_ADV", "cold_ADJ", "swam", "look after_V", "bus stop_N", "bus", "Lisbon", "piñata",
    "because", "7",
    "sister-in-law_N", "Mr. Okafor", "o'clock", "pen", "penguin", "e-mail_V", "</s>",
]  # fmt: skip
AVOIDABLE = {"the": r"the", "man": r"m[ae]n", "walk": r"walk(s|ed|ing)?"}
requests = st.fixed_dictionaries(
    {
        "concepts": st.lists(st.sampled_from(WORDS), min_size=1, max_size=6)
        | st.lists(
            st.sampled_from(WORDS) | st.text(min_size=1, max_size=5), min_size=1, max_size=3
        ),
        "n": st.integers(1, 2),
        "avoid": st.lists(st.sampled_from(sorted(AVOIDABLE)), max_size=2),
        "max_words": st.none() | st.integers(4, 16),
        "seed": st.none() | st.integers(0, 9),
        "ordered": st.booleans(),
        "exact": st.booleans(),
    }
)


def check_guarantee(request, sentence):
    text, tagged = sentence.text, shipped_tagger().tag(sentence.text)
    assert text[-1] in ".!?"
    assert tagged.has_main_verb
    assert len(text.split()) <= (request["max_words"] or 1000)
    assert not any(re.search(rf"\b{AVOIDABLE[word]}\b", text, re.I) for word in request["avoid"])
    spans = sorted(sentence.spans, key=lambda span: span.start)
    assert all(a.end <= b.start for a, b in itertools.pairwise(spans))
    assert not request["ordered"] or spans == list(sentence.spans)
    for typed, span in zip(request["concepts"], sentence.spans, strict=True):
        concept, written = parse_concept(typed), text[span.start : span.end]
        forms = {concept.text} if request["exact"] else {form.text for form in forms_of(concept)}
        assert written in forms or (
            span.start == 0 and written in {f[0].upper() + f[1:] for f in forms}
        )
        for edge in (span.start, span.end):
            assert not re.fullmatch(r"[^\W_]{2}", text[max(edge - 1, 0) : edge + 1])
        words = zip(tagged.words, tagged.tags, strict=True)
        assert concept.pos in ["", *(tag for w, tag in words if span.start <= w.start < span.end)]


def test_whatever_the_concepts_a_returned_sentence_keeps_the_guarantee(generator):
    answered = []

    @settings(max_examples=120)
    @given(requests)
    def check(request):
        (result,) = generator.generate_many([request])
        assert bool(result.sentences) != bool(result.error)
        answered.append(bool(result.sentences))
        for sentence in result.sentences:
            check_guarantee(request, sentence)

    check()
    assert sum(answered) > 0.6 * len(answered)


def test_a_result_does_not_depend_on_its_batch(generator):
    batch = [WORDS[i : i + size] for size in (1, 2, 3, 5) for i in range(0, 20, 2)]
    assert list(generator.generate_many(batch)) == [generator.generate(each) for each in batch]


def test_the_order_of_the_concepts_makes_no_difference(generator):
    forwards, backwards = (generator.generate(["girl", "kite", "fly_V"][::way]) for way in (1, -1))
    assert forwards.sentences[0].text == backwards.sentences[0].text
    assert forwards.sentences[0].spans == backwards.sentences[0].spans[::-1]


def test_generate_many_is_lazy(generator):
    assert next(generator.generate_many(itertools.repeat(["cat"]))).sentences


def test_a_request_that_fails_has_a_cause_and_a_closest_attempt(generator):
    result = generator.generate(["the_V", "of_N"], max_words=2)
    assert not result.sentences
    assert "in the closest" in result.error
    assert result.closest


@pytest.mark.parametrize(
    "concepts", [["blasé_ADJ", "Chloë", "shrug_V"], ["purple_ADJ", "plum"], ["blick_V", "field"]]
)
def test_words_that_the_tagger_finds_hard_get_a_sentence(generator, concepts):
    assert generator.generate(concepts).sentences


def test_a_string_is_not_taken_for_a_list(generator):
    with pytest.raises(RequestError, match="must be a list"):
        generator.generate("dog")
    with pytest.raises(RequestError, match="must be a list"):
        generator.generate(["dog"], avoid="park")


def test_without_a_graph_there_are_no_paths():
    result = Generator(graph="none", effort="fast").generate(["dog", "ball"])
    assert result.sentences
    assert not result.paths

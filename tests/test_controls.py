"""The controls, on the shipped model."""

import itertools
import re

import pytest

from conceptweave import Generator, RequestError
from conceptweave.language.word_lists import is_common
from conceptweave.request import make_request
from conceptweave.search.verify import verify

MANY = (
    "baker bread oven bake_V goat hill climb_V sailor boat storm row_V nurse bandage arm wrap_V "
    "moon night shine_V owl tree"
)


def words(text):
    return re.findall(r"[\w']+", text.lower())


def test_several_sentences_really_differ(generator):
    concepts = ["farmer", "tractor", "field"]
    result = generator.generate(concepts, n=3)
    others = [set(words(sentence.text)) - set(concepts) for sentence in result.sentences]
    assert len(others) == 3
    assert all(
        len(a & b) <= 0.7 * min(len(a), len(b)) for a, b in itertools.combinations(others, 2)
    )
    assert result.sentences[0] == generator.generate(concepts).sentences[0]


def test_a_seed_varies_the_wording_repeatably(generator):
    lists = (["rabbit", "garden"], ["teacher", "map"], ["bake", "bread"])
    requests = [{"concepts": each, "seed": seed} for each in lists for seed in range(6)]

    def texts():
        return [result.sentences[0].text for result in generator.generate_many(requests)]

    assert texts() == texts()
    assert len(set(texts())) >= 3 * len(lists)


@pytest.mark.parametrize("concepts", list(itertools.permutations(["kitchen", "mouse", "cheese"])))
def test_any_order_can_be_kept(generator, concepts):
    starts = [span.start for span in generator.generate(concepts, ordered=True).sentences[0].spans]
    assert starts == sorted(starts)


def test_exact_keeps_the_forms(generator):
    text = generator.generate(["goose", "swim_V", "ponds"], exact=True).sentences[0].text
    assert {"goose", "swim", "ponds"} <= set(words(text))


def test_the_key_fills_the_cloze(generator):
    (sentence,) = generator.generate(["hang up_V", "coat", "hook"], cloze=True).sentences
    assert (
        sentence.cloze.text.replace("_____", "{}").format(*sentence.cloze.answers) == sentence.text
    )
    assert "coat" not in sentence.cloze.text


def test_a_cloze_does_not_show_its_own_answer():
    text = "The old coat hangs beside two new coats."
    assert not verify(make_request(["coat"]), text, 0).faults
    assert "cloze" in verify(make_request(["coat"], cloze=True), text, 0).faults[0]


def test_a_topic_changes_the_sense(generator):
    topics = ("music", "sports", "cooking")
    assert len({generator.generate(["beat_V"], topic=t).sentences[0].text for t in topics}) == 3


def test_simple_adds_only_common_words(generator):
    text = generator.generate(["telescope", "astronomer"], simple=True).sentences[0].text
    assert all(is_common(w) or w.startswith(("telescope", "astronomer")) for w in words(text))


@pytest.mark.parametrize("ordered", [False, True])
def test_twenty_concepts_make_a_few_short_sentences(generator, ordered):
    (sentence,) = generator.generate(MANY.split(), ordered=ordered, max_words=60).sentences
    assert sentence.text.count(".") == 5
    assert len(sentence.text.split()) <= 60
    assert [span.concept for span in sentence.spans] == MANY.split()
    assert all(sentence.text[s.start].lower() == s.concept[0] for s in sentence.spans)
    starts = [span.start for span in sentence.spans]
    assert not ordered or starts == sorted(starts)


def test_an_own_graph_steers_unless_its_word_is_avoided(tmp_path):
    (tmp_path / "own.csv").write_text("start,relation,end\ngoat,AtLocation,observatory\n")
    generator = Generator(graph=tmp_path / "own.csv")
    steered = generator.generate(["goat", "sleep_V"])
    assert "observatory" in steered.sentences[0].text
    assert [path.to_list() for path in steered.paths] == [["goat", "AtLocation", "observatory"]]
    assert len(steered.sentences[0].spans) == 2
    avoiding = generator.generate(["goat", "sleep_V"], avoid=["observatory"])
    assert "observatory" not in avoiding.sentences[0].text


@pytest.mark.parametrize(
    "options", [{"exact": "no"}, {"seed": -1}, {"topic": 3}, {"topic": "x" * 99}, {"maxwords": 5}]
)
def test_a_bad_option_is_named(generator, options):
    with pytest.raises(RequestError, match=next(iter(options))):
        generator.generate(["dog"], **options)

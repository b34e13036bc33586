import pytest

from conceptweave.request import make_request
from conceptweave.search.ranking import BestN, Ranking
from conceptweave.search.verify import verify


@pytest.mark.parametrize(
    ("concepts", "options", "text", "fault"),
    [
        (["pen"], {}, "The penguin swims.", "'pen' is missing"),
        (["book_V"], {}, "She reads a book.", "'book' is not used as V"),
        (["leaf", "leave"], {}, "The leaves are red.", "is missing"),
        (["dog"], {}, "A dog in the park.", "not a complete sentence"),
        (["dog"], {}, "A dog runs in the", "not a complete sentence"),
        (["dog"], {}, "Runs with the dog.", "not a complete sentence"),
        (["dog"], {}, "A dogs are in the park.", "before a plural"),
        (["dog"], {}, "the dog runs.", "lower case"),
        (["dog"], {"avoid": ["run"]}, "The dog ran home.", "avoided word"),
        (["dog"], {"avoid": ["pick up"]}, "He picks the dog up.", "avoided word"),
        (["dog"], {"avoid": ["ice cream"]}, "The dog eats ice-cream.", "avoided word"),
        (["dog"], {"avoid": ["do"]}, "The dog doesn't bark.", "avoided word"),
        (["dog"], {"avoid": ["TV"]}, "The dog watches two TVs.", "avoided word"),
        (["put on_V"], {}, "She puts the food on very small plates.", "is missing"),
        (["dog"], {"max_words": 3}, "The dog ran home.", "over 3 words"),
        (["dog"], {}, "The dog ran to the caf\ufffd.", "broken character"),
        (["dog"], {}, "The dog is a Bitch.", "offensive word"),
        (["dog"], {"simple": True}, "The dog eats a chrysanthemum.", "uncommon word"),
        (["run"], {"exact": True}, "The dog runs.", "'run' is missing"),
        (["cat", "dog"], {"ordered": True}, "The dog sees a cat.", "out of order"),
        (["pick up_V"], {}, "She picks apples up the hill.", "is missing"),
    ],
)
def test_each_breach_of_the_guarantee_is_named(concepts, options, text, fault):
    (found,) = verify(make_request(concepts, **options), text, 0).faults
    assert fault in found


@pytest.mark.parametrize(
    ("concept", "text"),
    [("pilot", "The pilot sits in the cockpit."), ("ass", "The farmer feeds two asses.")],
)
def test_only_whole_words_that_were_not_asked_for_are_offensive(concept, text):
    assert not verify(make_request([concept]), text, 0).faults


def test_coverage_outranks_score_among_failed_candidates():
    ranking = Ranking(make_request(["dog", "book_V", "table"]))
    ranking.add("The dog sleeps.", -0.1)
    ranking.add("The dog puts a book on the table.", -3)
    assert not ranking.settle()
    assert ranking.closest.coverage == pytest.approx(2 / 3)


def test_sentences_that_differ_only_in_article_or_tense_count_once():
    ranking = Ranking(make_request(["dog"], n=3))
    for _ in range(3):
        for score, text in enumerate(["A dog barks.", "The dog sleeps.", "The dog barked."]):
            ranking.add(text, score - 3)
        ranking.settle()
    assert [kept.text for kept in ranking.kept] == ["The dog barked.", "The dog sleeps."]


@pytest.mark.parametrize(("size", "best"), [(1, "A dog sleeps."), (4, "A dog books a table.")])
def test_best_n_takes_the_fullest_of_the_likeliest_and_breaks_ties_by_score(size, best):
    ranking = BestN(make_request(["dog", "book_V", "table", "chair"]), size)
    ranking.add("The dog books a table and a chair.", -9)
    ranking.add("The dog will book the table.", -4)
    ranking.add("A dog books a table.", -3)
    ranking.add("A dog has a book on the table.", -2)
    ranking.add("A dog sleeps.", -1)
    ranking.settle()
    assert [kept.text for kept in ranking.kept] == [best]


def test_a_doubtful_sentence_gives_way_to_one_a_little_less_likely():
    ranking = Ranking(make_request(["ball"]), lambda tagged: "dog" in tagged.text)
    ranking.add("The dog throws a ball.", -1.0)
    ranking.add("The girl throws a ball.", -1.5)
    ranking.settle()
    assert ranking.kept[0].text == "The girl throws a ball."


@pytest.mark.parametrize(
    ("subject", "is_weak"), [("The boy", True), ("The boys", False), ("The boy and the man", False)]
)
def test_a_verb_should_agree_with_its_subject(subject, is_weak):
    candidate = verify(make_request(["paint_V"]), f"{subject} paint the fence.", 0)
    assert bool(candidate.weak) == is_weak

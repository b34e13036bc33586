import pytest

from conceptweave.request import make_request
from conceptweave.search.ranking import Ranking, verify


@pytest.mark.parametrize(
    ("concepts", "options", "text", "fault"),
    [
        (["pen"], {}, "The penguin swims.", "'pen' is missing"),
        (["book_V"], {}, "She reads a book.", "'book' is not used as V"),
        (["leaf", "leave"], {}, "The leaves are red.", "is missing"),
        (["dog"], {}, "A dog in the park.", "not a complete sentence"),
        (["dog"], {}, "A dog runs in the", "not a complete sentence"),
        (["dog"], {"avoid": ["run"]}, "The dog ran home.", "avoided word"),
        (["dog"], {"max_words": 3}, "The dog ran home.", "over 3 words"),
        (["dog"], {}, "The dog ran to the caf\ufffd.", "broken character"),
    ],
)
def test_each_breach_of_the_guarantee_is_named(concepts, options, text, fault):
    (found,) = verify(make_request(concepts, **options), text, 0).faults
    assert fault in found


def test_coverage_outranks_score_among_failed_candidates():
    ranking = Ranking(make_request(["dog", "book_V", "table"]))
    ranking.add("The dog sleeps.", -0.1)
    ranking.add("The dog puts a book on the table.", -3)
    assert ranking.closest.coverage == pytest.approx(2 / 3)


def test_sentences_that_differ_only_in_article_or_tense_count_once():
    ranking = Ranking(make_request(["dog"], n=3))
    for score, text in enumerate(["A dog barks.", "The dog sleeps.", "The dog barked."]):
        ranking.add(text, score - 3)
    assert [kept.text for kept in ranking.kept] == ["The dog barked.", "The dog sleeps."]

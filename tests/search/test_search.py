"""The search, on four kinds of vocabulary, with a bigram model standing in for the network."""

from itertools import pairwise

import numpy as np
import pytest
import tokenizers

from conceptweave.request import make_request
from conceptweave.search.beam import Beam
from conceptweave.search.constraints import Constraints
from conceptweave.search.goals import make_goals
from conceptweave.search.loop import search
from conceptweave.search.ranking import Ranking
from conceptweave.search.settings import Settings
from conceptweave.search.vocabulary import Vocabulary

TEXTS = [
    "The penguin eats a fish.",
    "The penguin eats a fish.",
    "The girl holds a pen.",
    "The girl eats ice cream.",
    "The girl holds the ice and eats ice cream.",
    "The dog chases a dog.",
    "The girl wears a T-shirt.",
    "The girl likes the café.",
    "The girl questions the dogma.",
    "The girl puts it away.",
]
KINDS = {
    "byte-level BPE": (tokenizers.ByteLevelBPETokenizer, 300),
    "WordPiece": (
        lambda: tokenizers.BertWordPieceTokenizer(lowercase=False, strip_accents=True),
        90,
    ),
    "uncased WordPiece": (tokenizers.BertWordPieceTokenizer, 90),
    "SentencePiece": (tokenizers.SentencePieceBPETokenizer, 70),
}


class BigramSteps:
    extras = ((),)

    def __init__(self, vocabulary, size):
        self.shortlist = tuple(range(size))
        counts = np.full((size + 1, size), 1e-4)
        for text in TEXTS:
            for before, piece in pairwise((size, *vocabulary.encode(text))):
                counts[before, piece] += 1
        self.table = np.log(counts / counts.sum(1, keepdims=True)).astype(np.float32)

    def start(self):
        return self.table[[-1]]

    def step(self, parents, pieces, met):
        return self.table[pieces]


@pytest.fixture(scope="module", params=KINDS)
def tokenizer(request):
    make, size = KINDS[request.param]
    trained = make()
    if request.param == "SentencePiece":  # its own trainer never joins letters to marks
        parts = [trained.pre_tokenizer, tokenizers.pre_tokenizers.Punctuation()]
        trained.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(parts)
    texts = [f" {text}" for text in TEXTS]
    trained.train_from_iterator(texts, vocab_size=size, min_frequency=1, show_progress=False)
    return tokenizers.Tokenizer.from_str(trained.to_str())


def solve(tokenizer, concepts, **options):
    vocabulary, request = Vocabulary(tokenizer), make_request(concepts, **options)
    goals = make_goals(request, {}, may_split=True)
    ranking, settings = Ranking(request), Settings(beam=24, reward=3, margin=12)
    beam = Beam(ranking, Constraints(goals, vocabulary), vocabulary, settings)
    search(BigramSteps(vocabulary, tokenizer.get_vocab_size()), [beam], breadth=8)
    ranking.settle()
    return ranking


def words(ranking):
    return ranking.kept[0].text.removesuffix(".").split()


def test_a_longer_word_does_not_meet_a_concept(tokenizer):
    assert "pen" in words(solve(tokenizer, ["pen"]))


def test_a_word_inside_a_phrase_needs_a_span_of_its_own(tokenizer):
    ranking = solve(tokenizer, ["ice", "ice cream"])
    assert words(ranking).count("ice") >= 2
    assert "ice cream" in ranking.kept[0].text


def test_a_concept_given_twice_is_used_twice(tokenizer):
    assert words(solve(tokenizer, ["dog", "dog"])).count("dog") == 2


@pytest.mark.parametrize("concept", ["T-shirt", "café"])
def test_a_form_that_the_tokenizer_alters_is_written_as_given(tokenizer, concept):
    assert concept in words(solve(tokenizer, [concept]))


def test_avoiding_a_word_allows_a_longer_one(tokenizer):
    found = words(solve(tokenizer, ["dogma"], avoid=["dog", "penguin"]))
    assert "dogma" in found
    assert not {"dog", "penguin"} & set(found)


def test_a_phrasal_verb_may_be_split(tokenizer):
    ranking = solve(tokenizer, ["put away_V"])
    assert words(ranking)[-3:] == ["puts", "it", "away"]
    assert len(ranking.kept[0].uses[0].parts) == 2


def test_max_words_gives_a_whole_sentence(tokenizer):
    ranking = solve(tokenizer, ["girl", "eat"], max_words=5)
    assert len(words(ranking)) <= 5
    assert ranking.kept[0].text.endswith(".")


def test_a_request_that_cannot_be_met_keeps_only_its_closest_attempt(tokenizer):
    ranking = solve(tokenizer, ["the_V"], max_words=2)
    assert not ranking.kept
    assert ranking.closest.faults

from itertools import count

import pytest

from conceptweave.inputs import look_up
from conceptweave.knowledge.method import Method
from conceptweave.knowledge.store import Assertion, Graph, write_graph
from conceptweave.language.concepts import parse_concept


@pytest.fixture
def graph_of(tmp_path):
    numbers = count()

    def graph_of(*edges, **options):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        write_graph((Assertion(*edge) for edge in edges), folder, **options)
        return Graph(folder)

    return graph_of


def find(graph, *typed, held_out=(), **method):
    return look_up(graph, list(map(parse_concept, typed)), Method(**method), held_out=held_out)


def paths(*arguments, **options):
    return [str(path) for path in find(*arguments, **options).paths]


def test_edges_are_followed_both_ways_and_keep_their_direction(graph_of):
    graph = graph_of(("cat", "AtLocation", "house"), ("dog", "AtLocation", "house"))
    assert paths(graph, "dogs", "cat") == ["cat -AtLocation-> house <-AtLocation- dog"]


def test_a_pair_keeps_its_direct_edge_and_its_heaviest_detour(graph_of):
    detours = [
        (end, "RelatedTo", via, weight) for via, weight in [("x", 1), ("y", 9)] for end in "ab"
    ]
    graph = graph_of(("a", "IsA", "b"), *detours)
    assert paths(graph, "a", "b") == ["a -IsA-> b", "a -RelatedTo-> y <-RelatedTo- b"]


def test_an_edge_for_another_part_of_speech_is_not_used(graph_of):
    graph = graph_of(("duck", "AtLocation", "pond", 1, "N", ""))
    assert paths(graph, "duck_N", "pond")
    assert not paths(graph, "duck_V", "pond")


@pytest.mark.parametrize(("weight", "is_found"), [(3, True), (1, False)])
def test_three_hops_leave_only_through_the_five_heaviest_neighbours(graph_of, weight, is_found):
    decoys = [(end, "RelatedTo", f"{end}{i}", 2) for end in "ad" for i in range(5)]
    graph = graph_of(("a", "IsA", "b", weight), ("b", "IsA", "c"), ("c", "IsA", "d"), *decoys)
    assert paths(graph, "a", "d") == ["a -IsA-> b -IsA-> c -IsA-> d"] * is_found


@pytest.mark.parametrize(("sentences", "survives"), [(2, False), (3, True)])
def test_a_training_sentence_does_not_vouch_for_its_own_paths(graph_of, sentences, survives):
    graph = graph_of(("dog", "CapableOf", "bark", sentences), min_count=2)
    assert paths(graph, "dog", "bark")
    assert bool(paths(graph, "dog", "bark", held_out=["dog", "bark"])) == survives


def test_antonyms_and_word_forms_are_passed_over_unless_filters_are_off(graph_of):
    graph = graph_of(("hot", "Antonym", "cold", 1, "ADJ", "ADJ"))
    assert paths(graph, "hot", "cold_N", filters=False, selection="multi-hop")
    assert not paths(graph, "hot", "cold", filters=False, selection="knowledge")
    assert not paths(graph, "hot", "cold")


def test_expansion_takes_the_neighbours_of_most_concepts_by_frequency(graph_of):
    near = {"all": "abcd", "light": "abc", "heavy": "bcd", "half": "ab", "a": "bcd"}
    edges = [
        (end, "IsA", word, 1 + (word == "heavy")) for word, ends in near.items() for end in ends
    ]
    graph = graph_of(*edges)
    assert find(graph, *"abcd", expansion=True).expansion == ["all", "heavy", "light"]
    assert find(graph, *"abcd", expansion=True, expansion_cap=2).expansion == ["all", "heavy"]
    assert find(graph, *"abcdxy", expansion=True).expansion == ["all"]


def test_a_path_is_verbalised_as_its_edges_are_asserted(graph_of):
    graph = graph_of(("dog", "CapableOf", "catch"), ("ball", "ReceivesAction", "catch"))
    (path,) = find(graph, "dog", "ball").paths
    assert path.verbalise() == "ball receives action catch, dog capable of catch"

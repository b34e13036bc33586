from itertools import count

import pytest

from conceptweave.inputs import find_paths, select_paths
from conceptweave.knowledge.selection import Prior, fit_prior
from conceptweave.knowledge.sources import open_graph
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


def paths(graph, *typed, **options):
    return [str(path) for path in find_paths(graph, map(parse_concept, typed), **options)]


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


def test_selection_is_seeded_by_the_concepts_and_keeps_a_path_for_each():
    concepts = [parse_concept(typed) for typed in ("dog", "ball", "throw_V", "park", "boy")]
    found = find_paths(open_graph("embedded"), concepts)
    chosen = select_paths(found, concepts, fit_prior([found]))
    assert chosen == select_paths(found, concepts[::-1], fit_prior([found]))
    fewest = select_paths(found, concepts, Prior({}, threshold=2))
    assert len(fewest) < len(concepts) < len(found)
    assert {node for path in fewest for node in path.nodes} >= {c.text for c in concepts}


def test_a_path_is_verbalised_as_its_edges_are_asserted(graph_of):
    graph = graph_of(("dog", "CapableOf", "catch"), ("ball", "ReceivesAction", "catch"))
    (path,) = find_paths(graph, map(parse_concept, ["dog", "ball"]))
    assert path.verbalise() == "ball receives action catch, dog capable of catch"

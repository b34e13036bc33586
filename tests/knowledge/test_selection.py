from itertools import combinations
from statistics import fmean
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptweave.knowledge.paths import Hop, Path
from conceptweave.knowledge.selection import MAX_PATHS, Prior, Selection, fit_prior, select

NO_PRIOR = Prior({}, threshold=2)


def path(nodes, relation="IsA"):
    return Path(tuple(nodes), (Hop(relation, True),) * (len(nodes) - 1))


def ends(paths):
    return {end for each in paths for end in (each.nodes[0], each.nodes[-1])}


ALL = [path(a + via + b) for a, b in combinations("abcdefgh", 2) for via in ("", "x", "yz")]


@given(st.lists(st.sampled_from(ALL), unique=True), st.sampled_from(get_args(Selection)), st.text())
def test_every_selection_is_repeatable_and_keeps_a_path_for_each_concept(paths, selection, seed):
    kept = select(paths, selection, NO_PRIOR, seed)
    assert ends(kept) == ends(paths)
    assert set(kept) <= set(paths)
    assert len(kept) <= MAX_PATHS
    assert kept == select(paths, selection, NO_PRIOR, seed)


def test_knowledge_selection_keeps_each_pairs_shortest_then_most_frequent_path():
    paths = [path(nodes) for nodes in ("axb", "ab", "ayc", "axc")]
    assert select(paths, "multi-hop", NO_PRIOR, "") == paths
    assert select(paths, "knowledge", NO_PRIOR, "") == [path("ab"), path("axc")]


def test_random_selection_keeps_half():
    paths = [path(("a", str(i), "b")) for i in range(10)]
    kept = [len(select(paths, "random", NO_PRIOR, str(seed))) for seed in range(400)]
    assert fmean(kept) == pytest.approx(5, abs=0.3)


def test_the_fitted_prior_keeps_three_to_four_paths_and_favours_common_relations():
    paths = [path(("a", str(i), "b"), "IsA" if i else "PartOf") for i in range(10)]
    prior = fit_prior([paths] * 200)
    assert prior.shares == {"IsA": 0.9, "PartOf": 0.1}
    kept = [select(paths, "prior", prior, f"new {seed}") for seed in range(200)]
    assert 3 <= fmean(map(len, kept)) <= 4
    assert sum(paths[0] in each for each in kept) < sum(paths[1] in each for each in kept) / 4

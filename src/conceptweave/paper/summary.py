"""All of a run's findings, as the JSON that its tables and plot are drawn from."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from conceptweave.evaluation.significance import PairedBootstrap
from conceptweave.inputs import find_node, look_up
from conceptweave.knowledge.method import Method
from conceptweave.knowledge.store import Graph
from conceptweave.language.scene import Scene
from conceptweave.paper.experiment import Outcome, best_of
from conceptweave.paper.recipe import BEST


def graph_coverage(graph: Graph, scenes: Sequence[Scene]) -> dict[str, float]:
    """Multi-hop paths a set, and the percentage of concepts with a path that passes the filters.

    The paper counts `distinct_concepts`: one is covered if it has a path in any of its sets.
    """
    unfiltered = Method(selection="multi-hop", filters=False)
    uses = []
    for concepts, *_ in scenes:
        ends = {
            graph.find(p.nodes[i])
            for p in look_up(graph, concepts, Method()).paths
            for i in (0, -1)
        }
        uses += [(concept, find_node(graph, concept) in ends) for concept in concepts]
    figures = {
        "paths_per_set": fmean(len(look_up(graph, s.concepts, unfiltered).paths) for s in scenes),
        "concepts_with_a_path": 100 * fmean(has_path for _, has_path in uses),
        "distinct_concepts_with_a_path": 100 * len({c for c, has in uses if has}) / len(dict(uses)),
    }
    return {name: round(value, 2) for name, value in figures.items()}


def summarise(outcomes: Sequence[Outcome], dev: Sequence[Scene]) -> list[dict[str, Any]]:
    """Each row's scores and sentences, and its differences from the rows that it is against."""
    bootstrap = PairedBootstrap(dev)
    samples = {outcome.row.name: bootstrap.resample(outcome.texts) for outcome in outcomes}
    plain = {o.row.model: o.row.name for o in outcomes if o.row.decoding == "beam"}
    rows = []
    for outcome in outcomes:
        row = outcome.row
        others = [best_of(outcomes).row.name if m == BEST else plain[m] for m in row.against]
        differences = {
            other: bootstrap.differences(samples[row.name], samples[other])
            for other in (outcomes[0].row.name, *others)
            if other != row.name
        }
        about = {"name": row.name, "model": row.model, "decoding": row.decoding, "table": row.table}
        rows.append(about | outcome.scores | {"examples": outcome.examples, "against": differences})
    return rows

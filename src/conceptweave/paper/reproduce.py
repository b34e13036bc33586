"""From a recipe to the paper's tables."""

import json
from pathlib import Path

from conceptweave import storage
from conceptweave.errors import ConceptweaveError
from conceptweave.knowledge.sources import open_graph
from conceptweave.paper.commongen import find_commongen
from conceptweave.paper.experiment import Experiment, Outcome
from conceptweave.paper.plot import plot_differences
from conceptweave.paper.recipe import Recipe
from conceptweave.paper.summary import graph_coverage, summarise
from conceptweave.paper.tables import as_markdown


def reproduce(recipe: Recipe, folder: Path, *, data: str, graph: str, device: str) -> str:
    """Write `tables.md`, `tables.json` and `differences.png` into `folder`; return the first."""
    files = find_commongen(data)
    if not (opened := open_graph(graph)):
        raise ConceptweaveError("the paper's experiments need a graph")
    with storage.locked(folder):
        experiment = Experiment(recipe, files, folder, graph=graph, device=device)
        outcomes: list[Outcome] = []
        for row in recipe.rows:
            outcomes.append(experiment.run(row, outcomes))
        rows = summarise(outcomes, experiment.dev)
        summary = {
            "rows": rows,
            "examples": recipe.examples,
            "graph": graph_coverage(opened, experiment.dev),
            "skipped": outcomes[0].skipped,
            "signature": outcomes[0].signature,
        }
        tables = as_markdown(summary)
        storage.write_whole(folder / "tables.json", json.dumps(summary, indent=1) + "\n")
        storage.write_whole(folder / "tables.md", tables)
        if len(rows) > 1:
            plot_differences(rows, folder / "differences.png")
    return tables

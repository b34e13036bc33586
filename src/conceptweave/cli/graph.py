"""`conceptweave graph`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from conceptweave import progress
from conceptweave.cli.options import CONCEPTS_HELP, GraphOption
from conceptweave.files.requests import split_concepts
from conceptweave.inputs import find_paths
from conceptweave.knowledge.sources import build_graph, open_graph
from conceptweave.request import make_request

app = typer.Typer(no_args_is_help=True, help="Build a knowledge graph's index, or look into one.")
Concepts = Annotated[list[str], typer.Argument(help=CONCEPTS_HELP)]
Format = Annotated[Literal["text", "jsonl"], typer.Option("--format")]


@app.command()
def build(
    source: Annotated[Path, typer.Argument(help="A ConceptNet dump, .csv or .csv.gz.")],
    output: Annotated[Path, typer.Option(help="A new folder for the index.")],
) -> None:
    """Index the English edges of a ConceptNet dump."""
    graph = build_graph(source, output)
    progress.say(f"Wrote {graph.node_count:,} nodes and {graph.edge_count:,} edges to {output}")


@app.command()
def paths(concepts: Concepts, graph: GraphOption = "embedded", form: Format = "text") -> None:
    """Show the paths that join the concepts, before any selection."""
    request = make_request(split_concepts(concepts))
    found = find_paths(open_graph(graph), request.concepts)
    if form == "jsonl":
        print(json.dumps({"paths": [path.to_list() for path in found]}, ensure_ascii=False))
    elif found:
        print(*found, sep="\n")
    else:
        progress.say("No paths join these concepts")

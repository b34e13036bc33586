"""`conceptweave graph`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from conceptweave import progress
from conceptweave.cli.options import CONCEPTS_HELP, GraphOption
from conceptweave.files.cells import split_concepts
from conceptweave.inputs import choose, look_up
from conceptweave.knowledge.method import Method
from conceptweave.knowledge.selection import Selection
from conceptweave.knowledge.sources import build_graph, open_graph
from conceptweave.request import make_request
from conceptweave.runtime.bundle import Bundle

app = typer.Typer(no_args_is_help=True, help="Build a knowledge graph's index, or look into one.")
Concepts = Annotated[list[str], typer.Argument(help=CONCEPTS_HELP)]
Filters = Annotated[
    bool, typer.Option(help="Pass over antonyms, word forms and other parts of speech.")
]
Format = Annotated[Literal["text", "jsonl"], typer.Option("--format")]


@app.command()
def build(
    source: Annotated[Path, typer.Argument(help="A CSV of triples, or a ConceptNet dump.")],
    output: Annotated[Path, typer.Option(help="A new folder for the index.")],
) -> None:
    """Index your own triples, or the English edges of a ConceptNet dump."""
    graph = build_graph(source, output)
    progress.say(f"Wrote {graph.node_count:,} nodes and {graph.edge_count:,} edges to {output}")


def _show(key: str, items: Sequence[object], fields: Sequence[object], form: str) -> None:
    if form == "jsonl":
        print(json.dumps({key: fields}, ensure_ascii=False))
    elif items:
        print(*items, sep="\n")
    else:
        progress.say(f"The graph gives these concepts no {key}")


@app.command()
def paths(
    concepts: Concepts,
    graph: GraphOption = "embedded",
    selection: Annotated[
        Selection | None, typer.Option(help="Show only the paths that this selection keeps.")
    ] = None,
    filters: Filters = True,
    model: Annotated[str, typer.Option(help="The bundle whose prior is used.")] = "default",
    form: Format = "text",
) -> None:
    """Show the paths that join the concepts."""
    parsed = make_request(split_concepts(concepts)).concepts
    method = Method(selection=selection or "multi-hop", filters=filters)
    found = look_up(open_graph(graph), parsed, method)
    if selection:
        found = choose(found, parsed, method, Bundle.open(model).prior)
    _show("paths", found.paths, [path.to_list() for path in found.paths], form)


@app.command()
def expand(
    concepts: Concepts,
    graph: GraphOption = "embedded",
    cap: Annotated[int | None, typer.Option(min=1, help="Show at most this many.")] = None,
    filters: Filters = True,
    form: Format = "text",
) -> None:
    """Show the words that are next to more than half of the concepts, most frequent first."""
    parsed = make_request(split_concepts(concepts)).concepts
    method = Method(paths="none", filters=filters, expansion=True, expansion_cap=cap)
    words = look_up(open_graph(graph), parsed, method).expansion
    _show("expansion", words, words, form)

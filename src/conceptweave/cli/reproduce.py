"""`conceptweave reproduce`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from conceptweave.cli.options import DeviceOption, GraphOption
from conceptweave.errors import needs_extra
from conceptweave.paper.recipe import read_recipe


def reproduce(
    output: Annotated[Path, typer.Option(help="A folder for the models, sentences and tables.")],
    recipe: Annotated[
        str, typer.Option(help="two-cores, paper (needs a GPU) or a TOML file.")
    ] = "two-cores",
    data: Annotated[
        str, typer.Option(help="A folder with train.jsonl and dev.jsonl; commongen downloads them.")
    ] = "commongen",
    graph: GraphOption = "conceptnet",
    base: Annotated[
        str | None, typer.Option(help="A hub name or folder, in place of the recipe's.")
    ] = None,
    device: DeviceOption = "cpu",
) -> None:
    """Train, decode and score the paper's systems. The same command goes on where it stopped."""
    plan = read_recipe(recipe)
    with needs_extra("paper", "reproducing the paper"):
        from conceptweave.paper.reproduce import reproduce as run
    print(run(replace(plan, base=base or plan.base), output, data=data, graph=graph, device=device))

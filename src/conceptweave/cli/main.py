"""The commands, and the exit status: 0 all done, 1 some row failed, 2 bad usage or input."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from conceptweave import progress
from conceptweave.cli import evaluate, generate, graph, reproduce, serve, train
from conceptweave.errors import ConceptweaveError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(generate.generate)
app.add_typer(graph.app, name="graph")
app.command()(serve.serve)
app.command()(evaluate.evaluate)
app.command()(train.train)
app.command()(reproduce.reproduce)
app.command(hidden=True)(train.rebuild_assets)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(version("conceptweave"))
        raise typer.Exit


@app.callback()
def _top(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Turn a few words into a sensible sentence that is guaranteed to use them all."""


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="conceptweave")
    except (ConceptweaveError, OSError) as error:
        progress.say(f"error: {error}")
        sys.exit(2)

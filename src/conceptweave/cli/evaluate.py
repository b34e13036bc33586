"""`conceptweave evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from conceptweave import progress
from conceptweave.errors import needs_extra
from conceptweave.files.results import read_predictions
from conceptweave.files.scenes import read_scenes


def evaluate(
    predictions: Annotated[
        Path,
        typer.Argument(help="One sentence a line, or the output of `generate --format jsonl`."),
    ],
    references: Annotated[Path, typer.Option(help="CommonGen's JSON Lines.")],
    form: Annotated[Literal["text", "json"], typer.Option("--format")] = "text",
) -> None:
    """Score sentences as the CommonGen benchmark does."""
    texts, scenes = read_predictions(predictions), read_scenes(references)
    with needs_extra("eval", "evaluation"):
        from conceptweave.evaluation.report import score
    report = score(texts, scenes)
    for metric, reason in report.skipped.items():
        progress.say(f"{metric} is left out: {reason}")
    if form == "json":
        print(
            json.dumps(report.scores | {"skipped": report.skipped, "signature": report.signature})
        )
    else:
        for name, value in report.scores.items():
            print(f"{name:<18}{value:>7}" if isinstance(value, int) else f"{name:<18}{value:>7.2f}")
        print(report.signature)

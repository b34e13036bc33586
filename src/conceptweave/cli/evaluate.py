"""`conceptweave evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from conceptweave import progress
from conceptweave.errors import needs_extra
from conceptweave.files.predictions import read_predictions
from conceptweave.files.scenes import by_concept_set, read_scenes


def evaluate(
    predictions: Annotated[
        Path,
        typer.Argument(help="One sentence a line, or any output of `generate`."),
    ],
    references: Annotated[Path, typer.Option(help="Concept sets and their sentences.")],
    concepts: Annotated[
        Path | None, typer.Option(help="Each line's concepts, if the references are plain text.")
    ] = None,
    form: Annotated[Literal["text", "json"], typer.Option("--format")] = "text",
) -> None:
    """Score sentences as the CommonGen benchmark does."""
    texts, rows = read_predictions(predictions), read_scenes(references, concepts)
    scenes = by_concept_set(rows)
    while len(texts) > len(scenes) and len(texts) != len(rows) and not texts[-1]:
        texts.pop()  # blank lines at the file's end
    if len(texts) == len(rows):  # one for each row, where a set may have several rows
        texts = [texts[place] for place in scenes]
    with needs_extra("eval", "evaluation"):
        from conceptweave.evaluation.report import score
    report = score(texts, list(scenes.values()))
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

"""`conceptweave generate`."""

from collections.abc import Iterable
from itertools import tee
from pathlib import Path
from typing import Annotated, Literal

import typer

from conceptweave import progress
from conceptweave.cli.options import CONCEPTS_HELP, DeviceOption, GraphOption, ModelOption
from conceptweave.errors import ConceptweaveError
from conceptweave.files.requests import Row, read_requests, split_concepts
from conceptweave.files.results import as_json, as_text, open_output
from conceptweave.generator import Generator
from conceptweave.request import check_options, make_request
from conceptweave.result import Result
from conceptweave.search.settings import Decoder, Effort


def _report(result: Result, place: str, *, is_json: bool) -> None:
    """Say on standard error what went wrong, and what text output cannot show."""
    if result.error:
        closest = f": {result.closest}" if result.closest else ""
        progress.say(f"{place}error: {result.error}{closest}")
    for sentence in result.sentences:
        if sentence.missing and not is_json:
            progress.say(f"{place}missing {', '.join(sentence.missing)}: {sentence.text}")


def generate(
    concepts: Annotated[list[str] | None, typer.Argument(help=CONCEPTS_HELP)] = None,
    source: Annotated[
        Path | None,
        typer.Option("--input", help="One request a line, as text or JSON; - reads stdin."),
    ] = None,
    output: Annotated[Path | None, typer.Option(help="A new file to write to.")] = None,
    form: Annotated[
        Literal["text", "jsonl"] | None,
        typer.Option("--format", help="jsonl if --output ends in .jsonl, or else text."),
    ] = None,
    n: Annotated[int, typer.Option("-n", help="How many sentences for each request.")] = 1,
    avoid: Annotated[list[str] | None, typer.Option(help="A word to keep out; repeatable.")] = None,
    max_words: Annotated[int | None, typer.Option(help="The longest sentence allowed.")] = None,
    effort: Annotated[Effort, typer.Option(help="How widely to search.")] = "balanced",
    decoding: Annotated[
        Decoder, typer.Option(help="beam and best-n are the paper's; they promise nothing.")
    ] = "guaranteed",
    model: ModelOption = "default",
    graph: GraphOption = "embedded",
    device: DeviceOption = "cpu",
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the paths that were used.")
    ] = False,
) -> None:
    """Write a sentence that uses every concept."""
    if bool(concepts) == bool(source):
        raise ConceptweaveError(
            "give either concepts, as in `generate dog catch_V`, or --input FILE"
        )
    avoided = split_concepts(avoid or [])
    if source:
        check_options(n=n, avoid=avoided, max_words=max_words)
        rows: Iterable[Row] = read_requests(source)
    else:
        typed = split_concepts(concepts or [])
        make_request(typed, n=n, avoid=avoided, max_words=max_words)  # fail before the model loads
        rows = [Row(0, {"concepts": typed})]
    is_json = form == "jsonl" or (not form and output and output.suffix.lower() == ".jsonl")

    failures = 0
    with open_output(output) as file:
        generator = Generator(
            model=model, graph=graph, effort=effort, device=device, decoding=decoding
        )
        rows, ahead = tee(rows)
        results = generator.generate_many(
            (row.fields for row in ahead), n=n, avoid=avoided, max_words=max_words
        )
        for row, answer in zip(rows, results, strict=True):
            result = Result(error=row.error) if row.error else answer
            if is_json:
                file.write(as_json(result, row.fields))
            elif source or not result.error:
                file.write(as_text(result, in_batch=bool(source), explain=explain))
            failures += bool(result.error)
            _report(result, f"line {row.line}: " if source else "", is_json=bool(is_json))
    raise typer.Exit(1 if failures else 0)

"""`conceptweave generate`."""

from contextlib import redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer

from conceptweave import progress
from conceptweave.cli.options import (
    CONCEPTS_HELP,
    DeviceOption,
    EffortOption,
    GraphOption,
    ModelOption,
    flag,
)
from conceptweave.errors import ConceptweaveError
from conceptweave.files.bulk import Bulk, Counts
from conceptweave.files.cells import split_concepts
from conceptweave.files.requests import Entry
from conceptweave.files.rows import TableHints
from conceptweave.files.writers import Format, choose_format
from conceptweave.generator import Generator
from conceptweave.request import Options, check_options, make_request
from conceptweave.result import Result
from conceptweave.search.settings import Decoder


def _report(line: int, result: Result, *, form: Format) -> None:
    """Say on standard error what went wrong, and what text output cannot show."""
    place = f"line {line}: " if line else ""
    if result.error:
        closest = f": {result.closest}" if result.closest else ""
        progress.say(f"{place}error: {result.error}{closest}")
    for sentence in result.sentences:
        if sentence.missing and form == "text":
            progress.say(f"{place}missing {', '.join(sentence.missing)}: {sentence.text}")


def _deliver(bulk: Bulk, output: Path | None, *, resume: bool, overwrite: bool) -> Counts:
    if output is None:
        return bulk.print()
    if output.exists() and not output.is_file():  # such as a pipe or /dev/null
        with output.open("w", encoding="utf-8") as file, redirect_stdout(file):
            return bulk.print()
    return bulk.write(output, resume=resume, overwrite=overwrite)


def generate(
    concepts: Annotated[list[str] | None, typer.Argument(help=CONCEPTS_HELP)] = None,
    n: Annotated[
        int, typer.Option("-n", help="How many different sentences for each request.")
    ] = 1,
    avoid: Annotated[list[str] | None, typer.Option(help="A word to keep out; repeatable.")] = None,
    max_words: Annotated[int | None, typer.Option(help="The longest sentence allowed.")] = None,
    topic: Annotated[str | None, typer.Option(help="Context, which need not appear.")] = None,
    seed: Annotated[int | None, typer.Option(help="Vary the wording, repeatably.")] = None,
    ordered: Annotated[bool, flag("--ordered", "Keep the concepts in the order given.")] = False,
    exact: Annotated[bool, flag("--exact", "Keep the concepts in the forms given.")] = False,
    simple: Annotated[bool, flag("--simple", "Add only common words, for beginners.")] = False,
    cloze: Annotated[bool, flag("--cloze", "Blank the concepts, and give the key.")] = False,
    explain: Annotated[bool, flag("--explain", "Show the paths that were used.")] = False,
    source: Annotated[
        Path | None,
        typer.Option(
            "--input",
            help="Text lines, CSV, TSV, xlsx, JSON, JSON Lines or Parquet; - reads stdin.",
        ),
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(help="The column that holds the concepts; repeatable.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet to read.")] = None,
    no_header: Annotated[
        bool, flag("--no-header", "Every cell of the table holds concepts.")
    ] = False,
    output: Annotated[Path | None, typer.Option(help="A new file to write to.")] = None,
    form: Annotated[
        Format | None,
        typer.Option("--format", help="By default, that of --output's name, or text."),
    ] = None,
    resume: Annotated[bool, flag("--resume", "Finish an interrupted job.")] = False,
    overwrite: Annotated[bool, flag("--overwrite", "Replace an existing output.")] = False,
    effort: EffortOption = "balanced",
    decoding: Annotated[
        Decoder, typer.Option(help="beam and best-n are the paper's; they promise nothing.")
    ] = "guaranteed",
    model: ModelOption = "default",
    graph: GraphOption = "embedded",
    device: DeviceOption = "cpu",
) -> None:
    """Write a sentence that uses every concept."""
    output = None if str(output) == "-" else output
    if bool(concepts) == bool(source):
        raise ConceptweaveError(
            "give either concepts, as in `generate dog catch_V`, or --input FILE"
        )
    if resume and not output:
        raise ConceptweaveError("--resume needs the --output of the job to finish")
    options = Options(
        n=n, avoid=split_concepts(avoid or []), max_words=max_words, topic=topic, seed=seed,
        ordered=ordered, exact=exact, simple=simple, cloze=cloze,
    )  # fmt: skip
    typed = {"concepts": split_concepts(concepts or [])}
    check_options(options) if source else make_request(typed["concepts"], **options)
    form = choose_format(form, output)
    bulk = Bulk(
        source=source or Entry(0, typed, typed),
        hints=TableHints(tuple(column or ()), sheet, has_header=not no_header),
        generator=cache(
            lambda: Generator(
                model=model, graph=graph, effort=effort, device=device, decoding=decoding
            )
        ),
        options=options,
        form=form,
        explain=explain,
        report=partial(_report, form=form),
    )
    done, failed = _deliver(bulk, output, resume=resume, overwrite=overwrite)
    if source:
        progress.say(f"{done - failed:,} of {done:,} rows got a sentence, and {failed:,} failed")
    raise typer.Exit(1 if failed else 0)

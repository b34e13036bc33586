"""`conceptweave train`, and the command that rebuilds the other shipped assets."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from conceptweave.errors import ConceptweaveError, needs_extra
from conceptweave.files.scenes import read_scenes
from conceptweave.language.scene import Scene
from conceptweave.storage import refuse_if_used
from conceptweave.training.corpus import TrainingSentence, gather
from conceptweave.training.examples import varied_examples
from conceptweave.training.settings import TrainingSettings

Files = Annotated[
    list[Path], typer.Argument(help="One sentence a line, a table of sentences, or CommonGen.")
]
Exclude = Annotated[
    list[Path] | None, typer.Option(help="Evaluation data, to be kept out of training; repeatable.")
]
_USUAL = TrainingSettings()
WORDNET_HELP = "A WordNet 3.0 database folder, whose example sentences teach more words."


def _sentences(
    files: list[Path],
    wordnet_folder: Path | None,
    exclude: list[Path] | None,
    *,
    captions: bool = False,
) -> list[TrainingSentence]:
    from conceptweave.training.assets import wordnet

    examples = wordnet.examples(wordnet_folder) if wordnet_folder else []
    return gather(
        (scene for path in files for scene in read_scenes(path)),
        background=[Scene((), tuple(examples))],
        exclude=(scene for path in exclude or () for scene in read_scenes(path)),
        captions=captions,
    )


def train(
    files: Files,
    output: Annotated[Path, typer.Option(help="A new folder for the bundle.")],
    model: Annotated[
        str, typer.Option(help="The bundle to go on from: small, medium, large or a folder.")
    ] = "default",
    base: Annotated[
        str | None,
        typer.Option(help="Start afresh from a BART, BERT or UniLM: a hub name or a folder."),
    ] = None,
    graph: Annotated[
        list[str] | None,
        typer.Option(help="Where paths come from; repeatable.", show_default="embedded"),
    ] = None,
    wordnet: Annotated[Path | None, typer.Option(help=WORDNET_HELP)] = None,
    exclude: Exclude = None,
    captions: Annotated[
        bool, typer.Option("--captions", help="Learn words but not style from lines in lower case.")
    ] = False,
    epochs: Annotated[
        int | None, typer.Option(min=1, show_default="1; up to 10 for few sentences")
    ] = None,
    emphasis: Annotated[
        int,
        typer.Option(
            min=1, help="Examples an epoch from each full sentence that has a concept set."
        ),
    ] = 1,
    full_only: Annotated[
        bool, typer.Option("--full-only", help="Leave out fragments and captions.")
    ] = False,
    student: Annotated[
        int | None,
        typer.Option(min=1, help="Teach a quicker copy of --model, with so many decoder layers."),
    ] = None,
    rank: Annotated[
        int, typer.Option(min=0, help="Of a new adapter; 0 tunes every weight.")
    ] = _USUAL.rank,
    shortlist: Annotated[
        int | None,
        typer.Option(min=100, help="Choose afresh so many pieces that the model may always write."),
    ] = None,
    no_rejected: Annotated[
        bool, typer.Option("--no-rejected", help="Ignore rejected sentences, in half the time.")
    ] = False,
    batch_size: Annotated[int, typer.Option(min=1)] = _USUAL.batch_size,
    learning_rate: Annotated[float, typer.Option(min=0)] = _USUAL.learning_rate,
    blend: Annotated[
        float, typer.Option(min=0, max=1, help="Average in this share of the starting weights.")
    ] = 0,
    seed: int = 0,
    device: Annotated[str, typer.Option(help="cpu, cuda or mps.")] = "cpu",
) -> None:
    """Tune a model on sentences. If interrupted, the same command goes on where it stopped."""
    with needs_extra("train", "training"):
        from conceptweave.training import train as training
    if base and student:
        raise ConceptweaveError("--student starts from --model, so it cannot be used with --base")
    refuse_if_used(output)
    sentences = _sentences(files, wordnet, exclude, captions=captions)
    settings = TrainingSettings(
        model=model,
        base=base,
        student_layers=student,
        graphs=tuple(graph or ["embedded"]),
        rank=rank,
        shortlist_size=shortlist,
        batch_size=batch_size,
        learning_rate=learning_rate,
        blend=blend,
        seed=seed,
    )
    examples = varied_examples(
        sentences, epochs=epochs, emphasis=emphasis, seed=seed, full_only=full_only
    )
    if no_rejected:
        examples = [replace(example, rejected="") for example in examples]
    training.train(examples, output, settings, device=device)


def rebuild_assets(
    files: Files,
    wordnet: Annotated[Path, typer.Option(help=WORDNET_HELP)],
    corpus: Annotated[Path, typer.Option(help="The folder of the project's own sentences.")],
    parses: Annotated[Path, typer.Option(help="A file that keeps the parses between runs.")],
    exclude: Exclude = None,
) -> None:
    """Replace this installation's lexicon, word lists, embedded graph and tagger."""
    texts = [sentence.text for sentence in _sentences(files, wordnet, exclude)]
    own = [sentence.text for sentence in _sentences(sorted(corpus.glob("*.txt")), None, exclude)]
    with needs_extra("assets", "rebuilding the assets"):
        from conceptweave.training.assets.parsing import parse
        from conceptweave.training.assets.rebuild import rebuild
    print(json.dumps(rebuild(parse(texts, parses), parse(own, parses), wordnet)))

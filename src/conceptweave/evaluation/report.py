"""All the metrics for one set of predictions, with a signature of how they were computed."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from statistics import fmean

from conceptweave import storage
from conceptweave.errors import ConceptweaveError
from conceptweave.evaluation import coco
from conceptweave.evaluation.coverage import coverage_by_sentence
from conceptweave.evaluation.rouge import rouge
from conceptweave.evaluation.tokens import tokenise
from conceptweave.language.scene import Scene


@dataclass(frozen=True, slots=True)
class Report:
    """`skipped` gives the reason for each metric that is not in `scores`."""

    scores: dict[str, float]
    skipped: dict[str, str]
    signature: str


def _signature() -> str:
    tagger = storage.sha256(storage.ASSETS / "tagger.onnx")[:8]
    packages = (
        f"{name}:{version(name)}" for name in ("pycocoevalcap", "rouge-score", "conceptweave")
    )
    settings = ("case:kept", "punctuation:kept", "cider:x10", "rouge:stemmed-f1-per-reference")
    return "|".join(
        [f"tokens:spacy-{version('spacy')}", *settings, f"tagger:conceptweave-{tagger}", *packages]
    )


def _check(predictions: Sequence[str], scenes: Sequence[Scene]) -> None:
    if len(predictions) != len(scenes):
        raise ConceptweaveError(
            f"there are {len(scenes)} concept sets but {len(predictions)} predictions"
        )
    for number, scene in enumerate(scenes, 1):
        if not scene.concepts:
            raise ConceptweaveError(
                f"row {number} of the references has no `concept_set` or `concepts`"
            )
        if not scene.sentences:
            raise ConceptweaveError(
                f"row {number} of the references has no sentences to score against "
                "(CommonGen withholds those of its test set)"
            )


def score(predictions: Sequence[str], scenes: Sequence[Scene]) -> Report:
    _check(predictions, scenes)
    references = [scene.sentences for scene in scenes]
    truth, guess = tokenise(references), tokenise([text] for text in predictions)
    scores = {"sets": len(scenes), "tokens": fmean(len(text.split()) for (text,) in guess.values())}
    skipped = {}
    for metric in (coco.bleu, coco.cider, coco.meteor, coco.spice):
        try:
            scores |= metric(truth, guess)
        except coco.UnavailableError as reason:
            skipped[metric.__name__] = str(reason)
    scores |= rouge(references, predictions)
    flags = coverage_by_sentence([scene.concepts for scene in scenes], predictions)
    scores |= {name: 100 * fmean(values) for name, values in flags.items()}
    if "mismatching_pos" not in flags:
        skipped["mismatching_pos"] = "no concept of the references has a tag"
    if len(scenes) == 1:
        del scores["cider"]
        skipped["cider"] = "it weighs n-grams by their rarity among concept sets, and there is one"
    return Report({name: round(value, 2) for name, value in scores.items()}, skipped, _signature())

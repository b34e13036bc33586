"""Trains, decodes and scores a recipe's rows. Whatever is already in the folder is kept."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from conceptweave import progress, storage
from conceptweave.errors import ConceptweaveError
from conceptweave.evaluation.report import score
from conceptweave.files.predictions import read_predictions
from conceptweave.files.results import Answer
from conceptweave.files.scenes import read_scenes
from conceptweave.files.writers import json_line
from conceptweave.generator import Generator
from conceptweave.knowledge.method import Method
from conceptweave.paper.recipe import BEST, Recipe, Row, Stage
from conceptweave.training.corpus import gather
from conceptweave.training.examples import benchmark_examples
from conceptweave.training.train import train


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """A finished row: its `texts` for dev, and its `examples` for the paper's concept sets."""

    row: Row
    scores: dict[str, float]
    skipped: dict[str, str]
    signature: str
    texts: list[str]
    examples: list[str]


def best_of(outcomes: Sequence[Outcome]) -> Outcome:
    return max((o for o in outcomes if o.row.decoding == "beam"), key=lambda o: o.scores["cider"])


class Experiment:
    def __init__(
        self, recipe: Recipe, data: tuple[Path, Path], folder: Path, *, graph: str, device: str
    ) -> None:
        self._recipe, self._folder, self._graph, self._device = recipe, folder, graph, device
        self.dev = read_scenes(data[1])
        self._sentences = gather(read_scenes(data[0]), exclude=self.dev)
        if not any(concept.pos for scene in self.dev for concept in scene.concepts):
            progress.say(
                "These concepts have no tags, so no table will measure parts of speech. "
                "For that, give --data a folder with CommonGen's January 2020 release."
            )
        self._claim_folder([storage.sha256(path) for path in data])

    def _claim_folder(self, data_hashes: list[str]) -> None:
        """A run's rows may change, but not what its models were trained on."""
        recipe = asdict(self._recipe)
        graph = str(Path(self._graph).resolve()) if Path(self._graph).exists() else self._graph
        fields = {name: recipe[name] for name in ("base", "shared", "each", "models", "examples")}
        identity = json.dumps(fields | {"data": data_hashes, "graph": graph}, indent=1)
        marker = self._folder / "run.json"
        if not marker.exists():
            storage.refuse_if_used(self._folder)
        elif marker.read_text("utf-8") != identity and any(self._folder.glob("models/*")):
            raise ConceptweaveError(
                f"{self._folder} holds a run with another recipe, data or graph (see run.json); "
                "repeat that command or choose another output"
            )
        storage.write_whole(marker, identity)

    def _train(self, name: str, stage: Stage, method: Method, start: Path | None) -> Path:
        bundle = self._folder / "models" / name
        if not bundle.exists():
            progress.say(f"Training the model {name}")
            origin = {"model": str(start.resolve())} if start else {"base": self._recipe.base}
            settings = replace(stage.settings, method=method, graphs=(self._graph,), **origin)  # type: ignore[arg-type]
            examples = benchmark_examples(self._sentences, epochs=stage.epochs, seed=settings.seed)
            train(examples[: stage.sentences], bundle, settings, device=self._device)
        return bundle

    def _model(self, name: str) -> Path:
        recipe = self._recipe
        shared = (
            self._train("shared", recipe.shared, Method(paths="none"), None)
            if recipe.shared
            else None
        )
        return self._train(name, recipe.each, recipe.models[name], shared)

    def _decode(self, row: Row, files: Sequence[Path]) -> None:
        model = self._model(row.model)
        generator = Generator(
            model=model, graph=self._graph, device=self._device, decoding=row.decoding
        )
        dev = [list(map(str, scene.concepts)) for scene in self.dev]
        for path, requests in zip(files, (self._recipe.examples, dev), strict=True):
            results = generator.generate_many(requests)
            lines = (
                json_line({}, Answer.of(r))
                for r in progress.track(results, f"Decoding {path.name}", len(requests))
            )
            storage.write_whole(path, "".join(lines))

    def run(self, row: Row, earlier: Sequence[Outcome]) -> Outcome:
        row = replace(row, model=best_of(earlier).row.model) if row.model == BEST else row
        name = re.sub(r"[^\w-]", "_", f"{row.model}-{row.decoding}")
        examples, dev = (
            self._folder / "sentences" / f"{name}.{part}.jsonl" for part in ("examples", "dev")
        )
        if not dev.exists():
            self._decode(row, (examples, dev))
        texts, scores = read_predictions(dev), self._folder / "scores" / f"{name}.json"
        if not scores.exists() or "meteor" in json.loads(scores.read_bytes())["skipped"]:
            storage.write_whole(scores, json.dumps(asdict(score(texts, self.dev)), indent=1))
        report = json.loads(scores.read_bytes())
        progress.say(
            f"{row.name}: BLEU-4 {report['scores']['bleu4']}, CIDEr {report['scores']['cider']}"
        )
        return Outcome(row=row, texts=texts, examples=read_predictions(examples), **report)

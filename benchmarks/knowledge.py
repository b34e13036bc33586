"""Whether knowledge helps: the shipped model with each graph, against none, with intervals.

usage: python benchmarks/knowledge.py DEV.jsonl CONCEPTNET
"""

import random
from collections.abc import Sequence
from pathlib import Path

import typer

from conceptweave import Generator
from conceptweave.evaluation.significance import PairedBootstrap
from conceptweave.files.scenes import read_scenes
from conceptweave.inputs import Knowledge
from conceptweave.knowledge.store import Graph
from conceptweave.language.concepts import Concept
from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.language.scene import Scene
from conceptweave.model import BundleModel
from conceptweave.runtime.bundle import Bundle


class _Misinformed(BundleModel):
    """Gets another request's paths."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        super().__init__(Bundle.open("default"), "cpu", None)
        self._scenes = scenes

    def knowledge(
        self, graph: Graph | None, concepts: Sequence[Concept], *, direct_only: bool
    ) -> Knowledge:
        other = random.Random(str(concepts)).choice(self._scenes)
        return super().knowledge(graph, other.concepts, direct_only=direct_only)


def _rarest_uses(scene: Scene) -> int:
    entries = (shipped_lexicon().likeliest(concept.text, concept.pos) for concept in scene.concepts)
    return min(entry.uses if entry else 0 for entry in entries)


def main(dev: Path, conceptnet: str) -> None:
    scenes = sorted(read_scenes(dev), key=_rarest_uses)
    generators = {
        "none": Generator(graph="none"),
        "embedded": Generator(),
        "ConceptNet": Generator(graph=conceptnet),
        "another request's": Generator(model=_Misinformed(scenes)),
    }
    requests = [list(map(str, scene.concepts)) for scene in scenes]
    texts = {
        name: [
            r.sentences[0].text if r.sentences else "" for r in generator.generate_many(requests)
        ]
        for name, generator in generators.items()
    }
    print("| sets | paths | BLEU-4 | against none | CIDEr | against none |\n" + "|---" * 6 + "|")
    for title, size in (("all", len(scenes)), ("rarest third", len(scenes) // 3)):
        bootstrap = PairedBootstrap(scenes[:size])
        samples = {name: bootstrap.resample(each[:size]) for name, each in texts.items()}
        for name, sample in samples.items():
            gaps = bootstrap.differences(sample, samples["none"])
            cells = (
                f"{sample[m][0]:.2f} | "
                + "{difference:+.2f} [{low:+.2f}, {high:+.2f}]".format(**gaps[m]) * (name != "none")
                for m in ("bleu4", "cider")
            )
            print(f"| {title} | {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    typer.run(main)

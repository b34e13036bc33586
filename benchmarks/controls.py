"""How often `-n 3` gives three different sentences, and a user's own graph steers.

usage: python benchmarks/controls.py DEV.jsonl
"""

import random
import re
import tempfile
from itertools import combinations
from pathlib import Path

import typer
from timing import concept_sets

from conceptweave import Generator, Sentence
from conceptweave.language.lexicon import shipped_lexicon

_PLACES = ("lighthouse", "submarine", "greenhouse", "monastery", "igloo", "vineyard", "planetarium")


def _other_lemmas(sentence: Sentence) -> set[str]:
    words = re.finditer(r"\w+", sentence.text.lower())
    outside = (w[0] for w in words if not any(s.start <= w.start() < s.end for s in sentence.spans))
    return set(map(shipped_lexicon().lemma, outside))


def _is_steered(concepts: list[str], place: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        (graph := Path(folder, "own.csv")).write_text(
            f"{concepts[0].partition('_')[0]},AtLocation,{place}\n"
        )
        return any(
            place in s.text.lower() for s in Generator(graph=graph).generate(concepts).sentences
        )


def main(dev: Path) -> None:
    requests, rng = concept_sets(dev), random.Random(0)
    varied = 0
    for result in Generator().generate_many(requests, n=3):
        pairs = list(combinations(map(_other_lemmas, result.sentences), 2))
        varied += len(pairs) == 3 and all(len(a & b) <= 0.7 * min(len(a), len(b)) for a, b in pairs)
    print(
        f"three sentences that share at most 70% of the fewer lemmas: {varied / len(requests):.1%}"
    )
    steered = sum(
        _is_steered(concepts, rng.choice(_PLACES)) for concepts in rng.sample(requests, 50)
    )
    print(f"an invented triple's word shows up: {steered} of 50")


if __name__ == "__main__":
    typer.run(main)

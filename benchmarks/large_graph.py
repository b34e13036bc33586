"""Times `graph build` and path lookup on a made-up dump of ConceptNet 5.7's size and layout.

usage: python benchmarks/large_graph.py FOLDER

The dump is written to FOLDER once. Node degrees follow a power law, with common words as hubs.
"""

import gzip
import shutil
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import typer
from timing import COMMAND, run, seconds

from conceptweave import Generator
from conceptweave.inputs import look_up
from conceptweave.knowledge.method import Method
from conceptweave.knowledge.store import Graph
from conceptweave.language.concepts import parse_concept
from conceptweave.storage import ASSETS

_BLOCKS, _ENGLISH, _FOREIGN = 100, 34_231, 306_519  # lines a block: 34,075,000 in all
_NODES = 1_500_000
_RELATIONS = ["RelatedTo"] * 10 + [
    "FormOf",
    "DerivedFrom",
    "Synonym",
    "IsA",
    "HasContext",
    "UsedFor",
]
_SENSES = ["", "", "", "/n", "/n", "/v", "/n/wn/act", "/v/wikt/en_1"]


def _lines(rng: np.random.Generator, names: list[str], count: int, languages: list[str]) -> bytes:
    """Starts are spread widely, and ends crowd on the first names: the largest hub has 30,000."""
    starts = (len(names) * rng.random(count) ** 2).astype(int).tolist()
    ends = (len(names) * rng.random(count) ** 3).astype(int).tolist()
    lines = []
    for start, end, draw in zip(
        starts, ends, rng.integers(1 << 30, size=count).tolist(), strict=True
    ):
        relation, language = f"/r/{_RELATIONS[draw % 16]}", languages[draw // 16 % len(languages)]
        first, second = (
            f"/c/{language}/{names[start]}{_SENSES[draw // 256 % 8]}",
            f"/c/en/{names[end]}",
        )
        lines.append(
            f"/a/[{relation}/,{first}/,{second}/]\t{relation}\t{first}\t{second}\t"
            f'{{"dataset": "/d/wiktionary/{language}", "license": "cc:by-sa/4.0", "sources": '
            f'[{{"contributor": "/s/resource/wiktionary/{language}", '
            f'"process": "/s/process/wikiparsec/2"}}], "weight": {1 + draw // 4096 % 4 / 2}}}\n'
        )
    return "".join(sorted(lines)).encode()


def _write_dump(path: Path, common: list[str]) -> None:
    """The English lines are all different. The others repeat, beyond the reach of gzip's window."""
    rng = np.random.default_rng(0)
    letters = rng.integers(97, 123, (_NODES - len(common), 8), np.uint8)
    names = common + [name.decode() for name in letters.view("S8").ravel()]
    foreign = gzip.compress(_lines(rng, names, _FOREIGN, ["de", "fr", "ja", "la"]), 6)
    with path.with_suffix(".draft").open("wb") as file:
        for _ in range(_BLOCKS):
            file.write(foreign + gzip.compress(_lines(rng, names, _ENGLISH, ["en"]), 6))
    path.with_suffix(".draft").rename(path)


def _milliseconds(action: Callable[..., object], *arguments: object) -> float:
    return 1000 * seconds(action, *arguments)


def main(folder: Path) -> None:
    embedded = Graph(ASSETS / "graph")
    nodes = np.arange(embedded.node_count, dtype=np.int32)
    common = [embedded.name(node) for node in np.argsort(-embedded.degrees(nodes), kind="stable")]
    dump, index = folder / "dump.csv.gz", folder / "index"
    if not dump.exists():
        folder.mkdir(parents=True, exist_ok=True)
        _write_dump(dump, common)
    shutil.rmtree(index, ignore_errors=True)
    plain, _ = run("gzip", "-dc", dump)
    build, peak = run(*COMMAND, "graph", "build", dump, "--output", index)
    print(
        f"gzip -dc {plain:.1f} s; graph build {build:.1f} s ({build / plain:.2f}x), {peak:.2f} GB"
    )
    print(f"opening the index: {_milliseconds(Graph, index):.1f} ms")

    graph, generator, rng = Graph(index), Generator(graph=index), np.random.default_rng(0)
    generator.generate(common[:1])
    for title, words in (
        ("the 10 largest hubs", common[:10]),
        ("1,000 common words", common[:1000]),
    ):
        requests = [rng.choice(words, 5, replace=False).tolist() for _ in range(40)]
        paths = median(
            _milliseconds(look_up, graph, list(map(parse_concept, r)), Method()) for r in requests
        )
        whole = median(_milliseconds(generator.generate, request) for request in requests)
        print(
            f"five of {title}: paths {paths:.2f} ms, sentence {whole:.0f} ms ({paths / whole:.1%})"
        )


if __name__ == "__main__":
    typer.run(main)

"""Times conceptweave, words in and verified text out, beside CTranslate2, in turn in one run.

usage: python benchmarks/speed.py REQUESTS.jsonl...
"""

import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, median

import typer
from timing import COMMAND, concept_sets, run, seconds

from conceptweave import Generator
from conceptweave.runtime.bundle import Bundle

Requests = Sequence[Sequence[str]]
System = Callable[[Requests], list[str]]
_SINGLES = 30
_BEST_REQUESTS = 128  # `best` is slow, so it is timed on a sample


def _commands(path: Path, rounds: int) -> None:
    one, many = ("generate", *concept_sets(path)[0]), ("generate", "--input", path)
    with tempfile.TemporaryDirectory() as cache:
        first = run(*COMMAND, *one, CONCEPTWEAVE_CACHE=cache)
    print(f"The first run, with the base already downloaded: {first}")
    print(f"The command on {path.name}: {run(*COMMAND, *many)}")
    importing = (sys.executable, "-c", "from transformers import BartForConditionalGeneration")
    pairs = [(run(*COMMAND, *one), run(*importing)) for _ in range(rounds)]
    ours, theirs = (sorted(each)[rounds // 2] for each in zip(*pairs, strict=True))
    print(f"The command for one sentence: {ours}; importing BART from transformers: {theirs}")


def _ours(generator: Generator) -> System:
    return lambda requests: [
        result.sentences[0].text if result.sentences else ""
        for result in generator.generate_many(requests)
    ]


def _systems(requests: Requests) -> dict[str, tuple[System, list[System]]]:
    """Each system at its best for batches, and its settings to try on single requests."""
    import peer

    systems: dict[str, tuple[System, list[System]]] = {}
    with tempfile.TemporaryDirectory() as name:
        full, small = peer.first_adapter(Path(name, "first")), Bundle.open("small")
        peer.convert(full, Path(name, "full"))
        peer.convert(small, Path(name, "small"))
        layouts = [(1, 32), *((peer.CORES, batch) for batch in (16, 32, 64))]
        peers = [peer.Peer(full, Path(name, "full"), workers=w, batch=b) for w, b in layouts]
        times = [seconds(each, requests[:256]) for each in peers]
        fastest = times.index(min(times))
        workers, batch = layouts[fastest]
        shrunken = peer.Peer(small, Path(name, "small"), workers=workers, batch=batch)
        alone = peer.Peer(small, Path(name, "small"), workers=1, batch=batch)
    systems[peers[fastest].name] = peers[fastest], [peers[0], peers[1]]
    systems[shrunken.name] = shrunken, [shrunken, alone]
    for effort in ("fast", "balanced", "best"):
        system = _ours(Generator(effort=effort))
        for warming in (requests[:1], requests[:16]):
            system(warming)
        systems[effort] = system, [system]
    return systems


def _compare(
    systems: dict[str, tuple[System, list[System]]], requests: Requests, rounds: int
) -> None:
    rates: dict[str, list[float]] = {name: [] for name in systems}
    texts: dict[str, list[str]] = {}
    for _ in range(rounds):
        for name, (system, _) in systems.items():
            sample = requests[:: -(-len(requests) // _BEST_REQUESTS) if name == "best" else 1]
            rates[name].append(
                len(sample) / seconds(lambda n, s, r: texts.update({n: s(r)}), name, system, sample)
            )
    print(
        "| system | requests a second | ratio | one request, ms | mean words |\n" + "|---" * 5 + "|"
    )
    peer_rates = next(iter(rates.values()))
    singles = requests[:: -(-len(requests) // _SINGLES)]
    for name, (_, settings) in systems.items():
        latency = 1000 * min(median(seconds(each, [one]) for one in singles) for each in settings)
        ratio = median(ours / theirs for ours, theirs in zip(rates[name], peer_rates, strict=True))
        words = fmean(len(text.split()) for text in texts[name])
        print(f"| {name} | {median(rates[name]):.0f} | {ratio:.2f} | {latency:.0f} | {words:.1f} |")


def main(paths: list[Path], rounds: int = 3) -> None:
    _commands(paths[0], rounds)
    systems = _systems(concept_sets(paths[0]))
    for path in paths:
        print(f"\n{path.name}\n")
        _compare(systems, concept_sets(path), rounds)


if __name__ == "__main__":
    typer.run(main)

"""Times conceptweave, words in and verified text out, beside CTranslate2, in turn in one run.

usage: python benchmarks/speed.py REQUESTS.jsonl
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, median

import typer

from conceptweave import Generator
from conceptweave.files.requests import read_requests
from conceptweave.request import concepts_of
from conceptweave.runtime.bundle import Bundle

Requests = Sequence[Sequence[str]]
System = Callable[[Requests], list[str]]
_SINGLES = 40


def _seconds(system: System, requests: Requests) -> float:
    start = time.perf_counter()
    system(requests)
    return time.perf_counter() - start


def _time_command(title: str, arguments: list[str], cache: Path) -> None:
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "conceptweave", "generate", *arguments],
        env=os.environ | {"CONCEPTWEAVE_CACHE": str(cache)},
        stdout=subprocess.DEVNULL,
    )
    peak = os.wait4(process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{title}: {time.perf_counter() - start:.2f} s, peak memory {peak / 1e9:.2f} GB")


def _ours(generator: Generator) -> System:
    return lambda requests: [
        result.sentences[0].text if result.sentences else ""
        for result in generator.generate_many(requests)
    ]


def main(path: Path, rounds: int = 3) -> None:
    requests = [concepts_of(row.fields) for row in read_requests(path)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _time_command("The command, first run, base already downloaded", requests[0], folder)
        _time_command("The command, one request", requests[0], folder)
        _time_command(f"The command, {len(requests)} requests", ["--input", str(path)], folder)
        import peer  # only now: a child's peak memory counts its parent's

        bundle = Bundle.open("default")
        peer.convert(bundle, folder)
        layouts = [(workers, batch) for workers in (1, peer.CORES) for batch in (16, 32, 64)]
        peers = [peer.Peer(bundle, folder, workers=w, batch=b) for w, b in layouts]
    best = min(peers, key=lambda each: _seconds(each, requests[:256]))
    systems: dict[str, System] = {best.name: best}
    systems |= {e: _ours(Generator(effort=e)) for e in ("fast", "balanced", "best")}
    alone = systems | {best.name: peers[0]}  # one request is quickest with all threads on it

    words = {
        name: fmean(len(text.split()) for text in run(requests)) for name, run in systems.items()
    }
    times = [
        {name: _seconds(run, requests) for name, run in systems.items()} for _ in range(rounds)
    ]
    rates = {name: len(requests) / median(each[name] for each in times) for name in systems}
    print(
        "\n| system | requests a second | ratio | one request, ms | mean words |\n"
        + "|---" * 5
        + "|"
    )
    for name, rate in rates.items():
        latency = 1000 * median(_seconds(alone[name], [each]) for each in requests[-_SINGLES:])
        ratio = rate / rates[best.name]
        print(f"| {name} | {rate:.1f} | {ratio:.2f} | {latency:.0f} | {words[name]:.1f} |")


if __name__ == "__main__":
    typer.run(main)

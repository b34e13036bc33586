"""Clocks and requests for the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from conceptweave.files.requests import read_requests

COMMAND = (sys.executable, "-m", "conceptweave")


class Run(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def seconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def run(*command: str | Path, **environment: str) -> Run:
    """A child's peak memory counts its parent's, so call this before loading anything large."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):  # 1: some row failed
        raise SystemExit(f"this failed: {' '.join(map(str, command))}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - start, peak / 1e9)


def concept_sets(path: Path) -> list[list[str]]:
    requests = (entry.request for entry in read_requests(path))
    return [request["concepts"] for request in requests if not isinstance(request, Exception)]

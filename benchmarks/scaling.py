"""Times the command as jobs grow, the controls, the file formats and the API.

usage: python benchmarks/scaling.py REQUESTS.jsonl

The file needs 10,000 requests.
"""

import asyncio
import json
import random
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import typer
from timing import COMMAND, concept_sets, run, seconds

from conceptweave import Generator
from conceptweave.files.requests import read_requests
from conceptweave.files.results import Answer
from conceptweave.files.writers import choose_format, write_file
from conceptweave.request import Options

Requests = list[list[str]]
_CLIENTS = 16


def _jobs(requests: Requests, folder: Path) -> None:
    for size in (1000, 10_000):
        source = folder / f"{size}.txt"
        source.write_text("".join(f"{','.join(each)}\n" for each in requests[:size]))
        done = run(*COMMAND, "generate", "--input", source, "--output", folder / f"{size}.jsonl")
        print(f"{size:,} rows: {done}, {size / done.seconds:.0f} a second")


def _formats(folder: Path) -> None:
    rows = map(json.loads, (folder / "10000.jsonl").read_text("utf-8").splitlines())
    records = [({"concepts": row["concepts"]}, Answer(row, [])) for row in rows]
    for suffix in ("csv", "jsonl", "parquet", "xlsx"):
        path = folder / f"written.{suffix}"
        writing = seconds(write_file, records.copy, path, choose_format(None, path))
        reading = seconds(lambda source: list(read_requests(source)), path)
        print(f"10,000 rows of {suffix}: written in {writing:.2f} s, read in {reading:.2f} s")


async def _client(port: int, requests: Requests) -> None:
    """Bare HTTP, since the clients share the cores with the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for concepts in requests:
        body = json.dumps({"concepts": concepts})
        head = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        writer.write(f"POST /api/generate HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        reply = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.findall(rb"content-length: (\d+)", reply)[0]))
    writer.close()


def _api(requests: Requests) -> None:
    async def clients(port: int) -> None:
        await asyncio.gather(*(_client(port, requests[i::_CLIENTS]) for i in range(_CLIENTS)))

    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE) as server:
        port = next(
            int(m[1]) for line in server.stderr or () if (m := re.search(rb":(\d+);", line))
        )
        rate = len(requests) / seconds(asyncio.run, clients(port))
        server.terminate()
    print(f"The API, {_CLIENTS} clients: {rate:.0f} a second")


def _controls(requests: Requests) -> None:
    generator, rng = Generator(), random.Random(0)

    def milliseconds(sample: Requests, options: Options) -> str:
        results = generator.generate_many(sample, **options)
        return f"{1000 * seconds(partial(list, results)) / len(sample):.1f} ms a request"

    milliseconds(requests[:16], {})
    controls: list[Options] = [
        {},
        {"n": 3},
        {"avoid": ["man", "woman"]},
        {"seed": 1},
        {"simple": True},
    ]
    for options in controls:
        print(f"{options or 'no control'}: {milliseconds(requests[:200], options)}")
    words = [concept for concepts in requests for concept in concepts]
    for size in (1, 2, 4, 8, 12, 20):
        sample = [rng.sample(words, size) for _ in range(64)]
        print(f"{size} unrelated concepts: {milliseconds(sample, {})}")


def main(path: Path) -> None:
    requests = random.Random(0).sample(concept_sets(path), 10_000)
    with tempfile.TemporaryDirectory() as folder:
        _jobs(requests, Path(folder))
        _api(requests[:1000])
        _formats(Path(folder))
    _controls(requests)


if __name__ == "__main__":
    typer.run(main)

"""Wires knowledge, the model, the search and verification together."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice, repeat, takewhile
from typing import Any

from conceptweave.errors import RequestError, check_choice
from conceptweave.job import Job
from conceptweave.knowledge.sources import open_graph
from conceptweave.request import Request, make_request, request_from_row
from conceptweave.result import Result
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.decoding import Decoding, size_class
from conceptweave.runtime.engine import Engine, open_engine
from conceptweave.runtime.source import Source
from conceptweave.search.beam import Beam
from conceptweave.search.loop import search
from conceptweave.search.settings import EFFORTS, PLAIN, Decoder, Effort, Settings
from conceptweave.search.vocabulary import Vocabulary

_WINDOW = 1024  # requests read ahead, to be shared among workers and sorted into batches
_FIRST_WINDOW = 32  # of a stream, so that its first results come soon
_FEWEST_TO_SHARE = 16
_BATCH_HYPOTHESES = 192


class Generator:
    """Writes sentences that use every concept given.

    `model` is `default` or a bundle's folder. `graph` is `embedded`, `conceptnet`, `none`, an index
    folder or a ConceptNet dump. `device` is `cpu`, `cpu-fp32`, `cuda` or `mps`. The paper's
    decoders, `beam` and `best-n`, guarantee nothing.
    """

    def __init__(
        self,
        *,
        model: str | os.PathLike[str] = "default",
        graph: str | os.PathLike[str] | None = "embedded",
        effort: Effort = "balanced",
        device: str = "cpu",
        decoding: Decoder = "guaranteed",
    ) -> None:
        check_choice("effort", effort, Effort)
        check_choice("decoding", decoding, Decoder)
        self._decoder = decoding
        self._attempts = EFFORTS[effort] if decoding == "guaranteed" else (PLAIN,)
        self._bundle = Bundle.open(model)
        self._graph = open_graph(graph)
        self._engine = open_engine(self._bundle, device)
        self._vocabulary = Vocabulary(self._engine.tokenizer)

    def generate(
        self,
        concepts: Iterable[str],
        *,
        n: int = 1,
        avoid: Iterable[str] = (),
        max_words: int | None = None,
    ) -> Result:
        """Up to `n` sentences. Raises `RequestError` if the request is malformed or impossible."""
        job = self._prepare(make_request(concepts, n=n, avoid=avoid, max_words=max_words))
        self._solve([job], self._engine)
        return job.result()

    def generate_many(
        self,
        requests: Iterable[Iterable[str] | Mapping[str, Any]],
        *,
        n: int = 1,
        avoid: Iterable[str] = (),
        max_words: int | None = None,
    ) -> Iterator[Result]:
        """One result for each request, lazily and in order. A bad request gets an `error`.

        A request is a list of concepts, or a mapping with `concepts` and its own options.
        """
        if isinstance(requests, str | bytes | Mapping):
            raise RequestError('requests must be a list of requests, such as [["dog", "run"]]')
        avoid = list(avoid) if isinstance(avoid, Iterator) else avoid
        defaults = {"n": n, "avoid": avoid, "max_words": max_words}
        rows = iter(requests)
        sizes = chain([] if isinstance(requests, Sized) else [_FIRST_WINDOW], repeat(_WINDOW))
        windows = takewhile(bool, (list(islice(rows, size)) for size in sizes))
        return chain.from_iterable(self._share_out(window, defaults) for window in windows)

    def _share_out(self, rows: Sequence[Any], defaults: Mapping[str, Any]) -> list[Result]:
        engine = self._engine.for_batches
        if len(rows) < _FEWEST_TO_SHARE or (workers := engine.workers) == 1:
            return self._answer(rows, defaults, self._engine)
        with ThreadPoolExecutor(workers) as pool:
            shares = list(
                pool.map(lambda i: self._answer(rows[i::workers], defaults, engine), range(workers))
            )
        return [shares[i % workers][i // workers] for i in range(len(rows))]

    def _answer(
        self, rows: Sequence[Any], defaults: Mapping[str, Any], engine: Engine
    ) -> list[Result]:
        jobs: list[Job | Result] = []
        for row in rows:
            try:
                jobs.append(self._prepare(request_from_row(row, defaults)))
            except RequestError as error:
                jobs.append(Result(error=str(error)))
        self._solve([job for job in jobs if isinstance(job, Job)], engine)
        return [job.result() if isinstance(job, Job) else job for job in jobs]

    def _prepare(self, request: Request) -> Job:
        return Job(request, self._graph, self._bundle, self._vocabulary, self._decoder)

    def _solve(self, jobs: Sequence[Job], engine: Engine) -> None:
        for attempt in self._attempts:
            alike: dict[tuple[Settings, tuple[int, int]], list[tuple[Source, Beam]]] = defaultdict(
                list
            )
            for job in (job for job in jobs if not job.ranking.is_full):
                settings = attempt.for_sentences(job.ranking.request.n)
                source, constraints = job.next_search()
                beam = Beam(job.ranking, constraints, self._vocabulary, settings)
                alike[settings, size_class(source)].append((source, beam))
            for (settings, _), group in alike.items():
                batches = -(-len(group) * settings.beam // _BATCH_HYPOTHESES)
                for i in range(batches):
                    sources, beams = zip(*group[i::batches], strict=True)
                    steps = Decoding(engine, self._bundle, sources, settings.beam)
                    search(steps, beams, breadth=settings.beam + 1)

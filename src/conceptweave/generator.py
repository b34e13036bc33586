"""Wires knowledge, the model, the search and verification together."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from conceptweave.errors import RequestError, check_choice
from conceptweave.inputs import choose, look_up, make_source
from conceptweave.knowledge.paths import Path
from conceptweave.knowledge.sources import open_graph
from conceptweave.request import Request, make_request, request_from_row
from conceptweave.result import Result, Sentence, Span
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.decoding import Decoding, size_class
from conceptweave.runtime.engine import open_engine
from conceptweave.runtime.source import Source
from conceptweave.search.beam import Beam
from conceptweave.search.constraints import Constraints
from conceptweave.search.loop import search
from conceptweave.search.ranking import BestN, Ranking
from conceptweave.search.settings import BEST_N, EFFORTS, PLAIN, Decoder, Effort, Settings
from conceptweave.search.vocabulary import Vocabulary

_WINDOW = 256  # requests read ahead, to be sorted into batches
_BATCH_HYPOTHESES = 128


@dataclass(frozen=True, slots=True)
class _Job:
    """A request, ready to be searched."""

    paths: list[Path]
    source: Source
    constraints: Constraints
    ranking: Ranking

    def result(self) -> Result:
        concepts = tuple(map(str, self.ranking.request.concepts))
        sentences = []
        for kept in self.ranking.kept:
            uses = list(zip(concepts, kept.uses, strict=True))
            spans = tuple(Span(concept, use.start, use.end) for concept, use in uses if use)
            missing = tuple(concept for concept, use in uses if not use)
            sentences.append(Sentence(kept.text, round(kept.score, 4), spans, missing))
        result = Result(concepts=concepts, sentences=tuple(sentences), paths=tuple(self.paths))
        if sentences or not (closest := self.ranking.closest):
            return result
        error = f"no sentence met the request; in the closest, {' and '.join(closest.faults)}"
        return replace(result, error=error, closest=closest.text)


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
        graph: str | os.PathLike[str] = "embedded",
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
        self._shortlist = frozenset(self._bundle.shortlist)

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
        self._solve([job])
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
        windows = iter(lambda: list(islice(rows, _WINDOW)), [])
        return chain.from_iterable(self._answer(window, defaults) for window in windows)

    def _answer(self, rows: Sequence[Any], defaults: Mapping[str, Any]) -> list[Result]:
        jobs: list[_Job | Result] = []
        for row in rows:
            try:
                jobs.append(self._prepare(request_from_row(row, defaults)))
            except RequestError as error:
                jobs.append(Result(error=str(error)))
        self._solve([job for job in jobs if isinstance(job, _Job)])
        return [job.result() if isinstance(job, _Job) else job for job in jobs]

    def _prepare(self, request: Request) -> _Job:
        concepts = sorted(request.concepts, key=str)  # so that their order makes no difference
        bundle, vocabulary = self._bundle, self._vocabulary
        found = look_up(self._graph, concepts, bundle.method)
        knowledge = choose(found, concepts, bundle.method, bundle.prior)
        forms = [list(dict.fromkeys(form.text for form in request.forms(c))) for c in concepts]
        constraints, ranking = Constraints(forms, vocabulary), Ranking(request)
        nodes = (node for path in knowledge.paths for node in path.nodes)
        wanted = constraints.pieces.union(
            *map(vocabulary.encode, chain(nodes, knowledge.expansion))
        )
        source = make_source(concepts, knowledge, vocabulary, bundle)
        source = replace(source, extras=tuple(sorted(wanted - self._shortlist)))
        if self._decoder != "guaranteed":
            constraints = Constraints([], vocabulary)
            ranking = BestN(request, BEST_N if self._decoder == "best-n" else 1)
        return _Job(knowledge.paths, source, constraints, ranking)

    def _solve(self, jobs: Sequence[_Job]) -> None:
        for attempt in self._attempts:
            alike: dict[tuple[Settings, tuple[int, int]], list[_Job]] = defaultdict(list)
            for job in jobs:
                if not job.ranking.is_full:
                    alike[
                        attempt.for_sentences(job.ranking.request.n), size_class(job.source)
                    ].append(job)
            for (settings, _), group in alike.items():
                batches = -(-len(group) * settings.beam // _BATCH_HYPOTHESES)
                for i in range(batches):
                    self._search(group[i::batches], settings)

    def _search(self, jobs: Sequence[_Job], settings: Settings) -> None:
        steps = Decoding(self._engine, self._bundle, [job.source for job in jobs], settings.beam)
        beams = [Beam(job.ranking, job.constraints, self._vocabulary, settings) for job in jobs]
        search(steps, beams, breadth=settings.beam + 2)

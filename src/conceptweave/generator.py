"""Wires knowledge, the model, the search and verification together."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from functools import partial
from itertools import chain, islice, repeat, takewhile
from typing import Any, Unpack

from conceptweave import storage
from conceptweave.errors import ConceptweaveError, RequestError, check_choice
from conceptweave.job import Job
from conceptweave.knowledge.sources import open_graph
from conceptweave.knowledge.store import Graph
from conceptweave.model import BundleModel, Model, open_model
from conceptweave.passages import split_request
from conceptweave.pool import Pool
from conceptweave.request import Options, Request, check_options, make_request, request_from_row
from conceptweave.result import Result
from conceptweave.search.settings import EFFORTS, Decoder, Effort, Settings

Rows = Iterable[Iterable[str] | Mapping[str, Any] | RequestError]
_WINDOW = 1024  # requests read ahead, to be shared among workers and sorted into batches
_FIRST_WINDOWS = (32, 256)  # of a stream, so that its first results come soon
_SHIPPED_FOR = {"fast": "small", "balanced": "medium", "best": "large"}
# A model that was not trained on concepts loses its way in a narrow search.
_FOR_UNTUNED: dict[Effort, Effort] = {"fast": "balanced", "balanced": "best", "best": "best"}


class Generator:
    """Writes sentences that use every concept given.

    `model` is `default`, which goes by the effort; `small`, `medium` or `large`; a bundle's folder;
    or a Hugging Face model's name or folder. `graph` is `embedded`, `conceptnet`, `none`, an index
    folder, a CSV of triples or a ConceptNet dump. `device` is `cpu`, `cpu-fp32`, `cuda` or `mps`;
    on the first, `threads` is one a core, up to four. The paper's decoders, `beam` and `best-n`,
    guarantee nothing.
    """

    def __init__(
        self,
        *,
        model: str | os.PathLike[str] | Model = "default",
        graph: str | os.PathLike[str] | None = "embedded",
        effort: Effort = "balanced",
        device: str = "cpu",
        decoding: Decoder = "guaranteed",
        threads: int | None = None,
    ) -> None:
        check_choice("effort", effort, Effort)
        check_choice("decoding", decoding, Decoder)
        if threads is not None and not (isinstance(threads, int) and threads > 0):
            raise ConceptweaveError(f"threads must be a whole number above 0, not {threads!r}")
        self._graph = open_graph(graph)
        if model == "default":
            model = _SHIPPED_FOR[effort]
        self._model = (
            open_model(model, device, threads) if isinstance(model, str | os.PathLike) else model
        )
        levels = EFFORTS[effort if isinstance(self._model, BundleModel) else _FOR_UNTUNED[effort]]
        self._search = decoding, levels
        plan = partial(_jobs, self._graph, self._model, levels, decoding)
        self._pool = Pool(self._model, plan, self._model.workers)

    @classmethod
    def from_transformers(
        cls,
        model: Any,
        tokenizer: Any,
        *,
        prompt: str | None = None,
        effort: Effort = "balanced",
        decoding: Decoder = "guaranteed",
    ) -> "Generator":
        """Put a causal or encoder-decoder model under the same search and the same guarantee.

        `prompt` is read as it is, with `{concepts}` and any `{topic}` filled in. The default is an
        instruction, in the tokenizer's chat template if it has one.
        """
        from conceptweave.hub_model import HubModel

        return cls(model=HubModel(model, tokenizer, prompt), effort=effort, decoding=decoding)

    def identity(self) -> dict[str, str]:
        """All that decides a result, beside its request."""
        graph = storage.fingerprint(sorted(self._graph.folder.glob("*.npy")) if self._graph else [])
        search = repr(self._search)
        return {"model": self._model.identity(), "graph": graph, "effort or decoding": search}

    def generate(self, concepts: Iterable[str], **options: Unpack[Options]) -> Result:
        """Up to `n` sentences. Raises `RequestError` if the request is malformed or impossible."""
        return self._pool.answer([make_request(concepts, **options)])[0]

    def generate_many(self, requests: Rows, **options: Unpack[Options]) -> Iterator[Result]:
        """One result for each request, lazily and in order. A bad request gets an `error`.

        A request is a list of concepts, or a mapping with `concepts` and its own options.
        """
        checked = _check_all(requests, options)
        sizes = chain([] if isinstance(requests, Sized) else _FIRST_WINDOWS, repeat(_WINDOW))
        windows = takewhile(bool, (list(islice(checked, size)) for size in sizes))
        return chain.from_iterable(map(self._answer, windows))

    async def generate_async(self, concepts: Iterable[str], **options: Unpack[Options]) -> Result:
        """As `generate`, but calls that wait at the same time are answered in batches."""
        from asyncio import wrap_future

        return await wrap_future(*self._pool.submit([make_request(concepts, **options)]))

    async def generate_many_async(self, requests: Rows, **options: Unpack[Options]) -> list[Result]:
        """As `generate_many`, but all at once, and in batches with any other calls."""
        from asyncio import gather, wrap_future

        window = list(_check_all(requests, options))
        futures = self._pool.submit(each for each in window if isinstance(each, Request))
        return _in_place(window, await gather(*map(wrap_future, futures)))

    def _answer(self, window: Sequence[Request | Result]) -> list[Result]:
        requests = [each for each in window if isinstance(each, Request)]
        return _in_place(window, self._pool.answer(requests))


def _in_place(window: Sequence[Request | Result], results: Iterable[Result]) -> list[Result]:
    answers = iter(results)
    return [next(answers) if isinstance(each, Request) else each for each in window]


def _jobs(
    graph: Graph | None,
    model: Model,
    levels: Sequence[Settings],
    decoder: Decoder,
    request: Request,
) -> list[Job]:
    parts = split_request(request, graph)
    return [Job(part, graph, model, levels, decoder) for part in parts]


def _check_all(rows: Rows, options: Options) -> Iterator[Request | Result]:
    if isinstance(rows, str | bytes | Mapping):
        raise RequestError('requests must be a list of requests, such as [["dog", "run"]]')
    if isinstance(options.get("avoid"), Iterator):
        options["avoid"] = list(options["avoid"])
    check_options(options)
    return (_checked(row, options) for row in rows)


def _checked(row: Any, options: Mapping[str, Any]) -> Request | Result:
    """The file readers give a row that they could not read as its error."""
    try:
        if isinstance(row, RequestError):
            raise row
        return request_from_row(row, options)
    except RequestError as error:
        return Result(error=str(error))

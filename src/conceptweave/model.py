"""What a job needs from a model, and how a bundle gives it."""

import os
import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Protocol

from conceptweave.errors import needs_extra
from conceptweave.inputs import Knowledge, knowledge_for, make_source
from conceptweave.knowledge.store import Graph
from conceptweave.language.concepts import Concept
from conceptweave.request import Request
from conceptweave.runtime.bundle import MANIFEST, SHIPPED, Bundle
from conceptweave.runtime.engine import open_engine
from conceptweave.runtime.source import Source
from conceptweave.runtime.steps import BundleSteps, size_class
from conceptweave.search.loop import Steps
from conceptweave.search.vocabulary import Vocabulary

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


class Model(Protocol):
    vocabulary: Vocabulary

    @property
    def workers(self) -> int:
        """How many threads may run batches side by side."""

    def identity(self) -> str:
        """Differs between any two models that could write differently."""

    def knowledge(
        self, graph: Graph | None, concepts: Sequence[Concept], *, direct_only: bool
    ) -> Knowledge: ...

    def source(self, request: Request, knowledge: Knowledge, wanted: set[int]) -> Source:
        """What it reads. It must be able to write the `wanted` pieces."""

    def batch_key(self, source: Source, beam: int) -> Hashable:
        """Only sources with equal keys may share a batch."""

    def steps(self, sources: Sequence[Source], beam: int, *, shared: bool) -> Steps:
        """`shared` says that the other workers are busy too."""


class BundleModel:
    def __init__(self, bundle: Bundle, device: str, threads: int | None) -> None:
        self._bundle, self._device = bundle, device
        self._engine = open_engine(bundle, device, threads)
        self.vocabulary = Vocabulary(self._engine.tokenizer)

    @property
    def workers(self) -> int:
        return self._engine.for_batches.workers

    def identity(self) -> str:
        return f"{self._bundle.fingerprint()} on {self._device}"

    def knowledge(
        self, graph: Graph | None, concepts: Sequence[Concept], *, direct_only: bool
    ) -> Knowledge:
        return knowledge_for(self._bundle, graph, concepts, direct_only=direct_only)

    def source(self, request: Request, knowledge: Knowledge, wanted: set[int]) -> Source:
        suggested = chain(knowledge.expansion, *(path.nodes for path in knowledge.paths))
        wanted = wanted.union(*map(self.vocabulary.encode, suggested))
        source = make_source(request, knowledge, self.vocabulary, self._bundle)
        return replace(source, extras=tuple(sorted(wanted - self._bundle.shortlist_set)))

    def batch_key(self, source: Source, beam: int) -> Hashable:
        return size_class(source, beam)

    def steps(self, sources: Sequence[Source], beam: int, *, shared: bool) -> Steps:
        engine = self._engine.for_batches if shared else self._engine
        return BundleSteps(engine, self._bundle, sources, beam)


def open_model(name: str | os.PathLike[str], device: str, threads: int | None) -> Model:
    """A shipped bundle's name or a bundle's folder; or else a model of transformers."""
    folder = Path(name).expanduser()
    is_foreign = (folder / "config.json").is_file() and not (folder / MANIFEST).exists()
    is_on_hub = isinstance(name, str) and _HUB_NAME.fullmatch(name) and not folder.exists()
    if name in SHIPPED or not (is_foreign or is_on_hub):
        return BundleModel(Bundle.open(name), device, threads)
    with needs_extra("transformers", f"{str(name)!r} is no bundle's folder, and a hub model"):
        from conceptweave.hub_model import HubModel, load
    return HubModel(*load(str(folder) if is_foreign else str(name), device), prompt=None)

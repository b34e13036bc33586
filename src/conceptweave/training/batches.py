"""From examples to the tensors of one training step."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from conceptweave.inputs import knowledge_for, make_source
from conceptweave.knowledge.store import Graph
from conceptweave.networks.attention import Layout
from conceptweave.request import Request
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.source import (
    Source,
    concept_bits,
    flatten,
    layout,
    pad,
    path_inputs,
    source_inputs,
    unmet_input,
)
from conceptweave.search.constraints import Constraints
from conceptweave.search.goals import make_goals
from conceptweave.search.vocabulary import Vocabulary
from conceptweave.training.examples import Example


def frequent_pieces(texts: Iterable[str], vocabulary: Vocabulary, size: int) -> list[int]:
    """The pieces of the commonest words. Words enter whole, so that none is left unfinishable."""
    pieces = set(vocabulary.encode("a, a's a-a."))
    words = Counter(word.rstrip(".,") for text in texts for word in text.split())
    for word, _ in words.most_common():
        new = set(vocabulary.encode(word)) - pieces
        if len(pieces) + len(new) > size:
            break
        pieces |= new
    return sorted(pieces)


class Batch(NamedTuple):
    """The arguments of a network's `forward`."""

    paths: list[Tensor]
    sources: list[Tensor]
    pieces: Tensor
    layout: Layout
    extras: Tensor
    unmet: Tensor


class Wanted(NamedTuple):
    """For each piece fed, the `columns` of the logits that should follow it.

    The examples' sentences come first, then the rejected ones, with these `lengths`. The rejected
    ones' `betters` are the numbers of their examples.
    """

    columns: Tensor
    lengths: list[int]
    betters: list[int]

    @property
    def good_rows(self) -> int:
        return sum(self.lengths[: len(self.lengths) - len(self.betters)])


@dataclass(frozen=True, slots=True, kw_only=True)
class Batcher:
    """Gives each example paths from one of `graphs`, or from none."""

    bundle: Bundle
    vocabulary: Vocabulary
    graphs: Sequence[Graph]
    graphless_share: float
    device: torch.device

    def _source(self, example: Example, rng: random.Random) -> Source:
        has_graph = self.graphs and rng.random() >= self.graphless_share
        graph = rng.choice(self.graphs) if has_graph else None
        request, bundle = example.request, self.bundle
        knowledge = knowledge_for(bundle, graph, request.concepts, held_out=example.lemmas)
        return make_source(request, knowledge, self.vocabulary, bundle, example.style)

    def _met(self, request: Request, target: Sequence[int]) -> list[int]:
        """What the search would hold to be met before each piece."""
        constraints = Constraints(make_goals(request, {}, may_split=True), self.vocabulary)
        state, met = constraints.initial, []
        for piece in target:
            met.append(state.met)
            state, _ = constraints.after(state, piece, self.vocabulary.about(piece).joins_word)
        return met

    def __call__(self, examples: Sequence[Example], seed: int) -> tuple[Batch, Wanted]:
        rng, config = random.Random(seed), self.bundle.network
        sources = [self._source(example, rng) for example in examples]
        betters = [i for i, example in enumerate(examples) if example.rejected]
        sources += [sources[i] for i in betters]
        examples = [*examples, *(replace(examples[i], text=examples[i].rejected) for i in betters)]
        targets = [self.vocabulary.encode(example.text) for example in examples]
        fed = flatten([(config.decoder_start_token_id, *target[:-1]) for target in targets])
        wanted = flatten(targets)  # with no end piece: the search ends a sentence at its stop
        lengths = [len(target) for target in targets]
        width = max(len(source.pieces) for source in sources)
        met = [self._met(e.request, target) for e, target in zip(examples, targets, strict=True)]

        # The softmax covers the shortlist and the rarer pieces of the whole batch.
        shortlist = np.array(self.bundle.shortlist)
        at_hand = np.concatenate([wanted, flatten([source.pieces for source in sources])])
        extras = np.setdiff1d(at_hand, shortlist)
        columns = np.zeros(config.vocab_size, np.int64)
        columns[np.concatenate([shortlist, extras])] = np.arange(len(shortlist) + len(extras))

        unmet = unmet_input(concept_bits(sources, width), pad(met, max(lengths)))
        tensor = partial(torch.as_tensor, device=self.device)
        batch = Batch(
            list(map(tensor, path_inputs([path for source in sources for path in source.paths]))),
            list(map(tensor, source_inputs(sources, width))),
            tensor(fed),
            Layout(*map(tensor, layout(lengths, max(lengths))[:2])),
            tensor(extras),
            tensor(unmet),
        )
        return batch, Wanted(tensor(columns[wanted]), lengths, betters)

"""From examples to the tensors of one training step."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from conceptweave.inputs import choose, look_up, make_source
from conceptweave.knowledge.store import Graph
from conceptweave.networks.attention import Layout
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.source import Source, flatten, layout, path_inputs, source_inputs
from conceptweave.search.vocabulary import Vocabulary
from conceptweave.training.examples import Example

_LABEL_SMOOTHING = 0.1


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


@dataclass(frozen=True, slots=True, kw_only=True)
class Objective:
    """The loss of a batch, each example with paths from one of `graphs` or from none."""

    bundle: Bundle
    vocabulary: Vocabulary
    graphs: Sequence[Graph]
    graphless_share: float
    device: torch.device

    def _source(self, example: Example, rng: random.Random) -> Source:
        has_graph = self.graphs and rng.random() >= self.graphless_share
        graph = rng.choice(self.graphs) if has_graph else None
        concepts, bundle = example.concepts, self.bundle
        found = look_up(graph, concepts, bundle.method, held_out=example.lemmas)
        knowledge = choose(found, concepts, bundle.method, bundle.prior)
        return make_source(concepts, knowledge, self.vocabulary, bundle, example.style)

    def loss(self, model: torch.nn.Module, examples: Sequence[Example], seed: int) -> Tensor:
        """`model` is the network, as wrapped for mixed precision and for several processes."""
        torch.manual_seed(seed)  # for dropout
        rng, config = random.Random(seed), self.bundle.network
        sources = [self._source(example, rng) for example in examples]
        targets = [self.vocabulary.encode(example.text) for example in examples]
        fed = flatten([(config.decoder_start_token_id, *target[:-1]) for target in targets])
        wanted = flatten(targets)  # with no end piece: the search ends a sentence at its stop
        lengths = [len(target) for target in targets]

        # As in generation, the softmax covers the shortlist and the rarer pieces at hand.
        shortlist = np.array(self.bundle.shortlist)
        at_hand = np.concatenate([wanted, flatten([source.pieces for source in sources])])
        extras = np.setdiff1d(at_hand, shortlist)
        columns = np.zeros(config.vocab_size, np.int64)
        columns[np.concatenate([shortlist, extras])] = np.arange(len(shortlist) + len(extras))

        def tensors(*arrays: np.ndarray) -> list[Tensor]:
            return [torch.as_tensor(a, device=self.device) for a in arrays]

        pieces, grid, cells, extra_pieces, labels = tensors(
            fed, *layout(lengths, max(lengths))[:2], extras, columns[wanted]
        )
        logits = model(
            tensors(*path_inputs([path for source in sources for path in source.paths])),
            tensors(*source_inputs(sources, max(len(source.pieces) for source in sources))),
            pieces,
            Layout(grid, cells),
            extra_pieces,
        )
        return torch.nn.functional.cross_entropy(logits, labels, label_smoothing=_LABEL_SMOOTHING)

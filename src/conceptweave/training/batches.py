"""From examples to the tensors of one training step."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from conceptweave.inputs import find_paths, make_source, select_paths
from conceptweave.knowledge.selection import Prior
from conceptweave.knowledge.store import Graph
from conceptweave.networks.attention import Layout
from conceptweave.networks.bart import Bart
from conceptweave.runtime.source import flatten, layout, path_inputs, source_inputs
from conceptweave.search.vocabulary import Vocabulary
from conceptweave.training.examples import Example

SHORTLIST_SIZE = 4096
_NO_GRAPH_SHARE = 0.2
_LABEL_SMOOTHING = 0.1


def frequent_pieces(texts: Iterable[str], vocabulary: Vocabulary) -> list[int]:
    """The pieces of the commonest words. Words enter whole, so that none is left unfinishable."""
    pieces = set(vocabulary.encode("a, a's a-a."))
    words = Counter(word.rstrip(".,") for text in texts for word in text.split())
    for word, _ in words.most_common():
        new = set(vocabulary.encode(word)) - pieces
        if len(pieces) + len(new) > SHORTLIST_SIZE:
            break
        pieces |= new
    return sorted(pieces)


@dataclass(frozen=True, slots=True, kw_only=True)
class Objective:
    """The loss of a batch, each example with paths from one of `graphs` or from none."""

    network: Bart
    vocabulary: Vocabulary
    graphs: Sequence[Graph]
    prior: Prior

    def loss(self, model: torch.nn.Module, examples: Sequence[Example], seed: int) -> Tensor:
        """`model` is `network`, as wrapped for mixed precision and for several processes."""
        rng, config = random.Random(seed), self.network.config
        sources = []
        for example in examples:
            has_graph = self.graphs and rng.random() >= _NO_GRAPH_SHARE
            graph = rng.choice(self.graphs) if has_graph else None
            found = find_paths(graph, example.concepts, held_out=example.lemmas)
            paths = select_paths(found, example.concepts, self.prior)
            sources.append(
                make_source(example.concepts, paths, self.vocabulary, config, example.style)
            )
        targets = [self.vocabulary.encode(example.text) for example in examples]
        fed = flatten([(config.decoder_start_token_id, *target[:-1]) for target in targets])
        wanted = flatten(targets)  # with no end piece: the search ends a sentence at its stop
        lengths = [len(target) for target in targets]

        # As in generation, the softmax covers the shortlist and the rarer pieces at hand.
        shortlist = self.network.shortlist.cpu().numpy()
        at_hand = np.concatenate([wanted, flatten([source.pieces for source in sources])])
        extras = np.setdiff1d(at_hand, shortlist)
        columns = np.zeros(config.vocab_size, np.int64)
        columns[np.concatenate([shortlist, extras])] = np.arange(len(shortlist) + len(extras))

        def tensors(*arrays: np.ndarray) -> list[Tensor]:
            return [torch.as_tensor(a, device=self.network.shortlist.device) for a in arrays]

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

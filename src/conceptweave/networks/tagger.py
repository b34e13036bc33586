"""The part-of-speech tagger's network: a bi-LSTM over word features."""

import torch
from torch import Tensor, nn

from conceptweave.language.tagger import LABELS, READINGS, SHAPES


class TaggerNetwork(nn.Module):
    def __init__(self, *, word_vectors: Tensor, endings: int, width: int = 128) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(word_vectors, freeze=False)
        self.others = nn.ModuleList(
            [nn.Embedding(endings, 24), nn.Embedding(SHAPES, 8), nn.Embedding(READINGS, 32)]
        )
        self.dropout = nn.Dropout(0.2)
        self.lstm = nn.LSTM(word_vectors.shape[1] + 64, width, num_layers=2, bidirectional=True)
        self.labels = nn.Linear(2 * width, len(LABELS))

    def logits(self, features: Tensor) -> Tensor:
        """`features` [words, sentences, 4] -> [words, sentences, labels]."""
        vectors = [self.words(features[..., 0]).float()]  # shipped in half precision
        vectors += [table(features[..., i]) for i, table in enumerate(self.others, 1)]
        states, _ = self.lstm(self.dropout(torch.cat(vectors, -1)))
        return self.labels(self.dropout(states))

    def forward(self, features: Tensor) -> Tensor:
        return self.logits(features).softmax(-1)

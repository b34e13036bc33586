"""The paper's attention injection: concepts attend to one bi-LSTM vector per path."""

import torch
from torch import Tensor, nn

from conceptweave.networks.attention import Attention, Layout

_UNITS = 100
_PIECE_WIDTH = 128


class Injection(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _PIECE_WIDTH))
        self.forward_lstm = nn.LSTM(_PIECE_WIDTH, _UNITS)
        self.backward_lstm = nn.LSTM(_PIECE_WIDTH, _UNITS)
        self.attention = Attention(width, heads=1, memory_width=2 * _UNITS)
        for parameter in self.attention.out_proj.parameters():
            nn.init.zeros_(parameter)

    def encode_paths(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        """`embedded` [pieces, paths, width], padded at the end -> [paths, 200].

        Each direction is read at the path's last real piece, before it meets any padding.
        """
        pieces = self.narrow(embedded)
        last = (lengths - 1)[None, :, None]
        mirrored = (last - torch.arange(pieces.shape[0], device=last.device)[:, None, None]).abs()
        backwards = pieces.gather(0, mirrored.expand(-1, -1, _PIECE_WIDTH))
        states = torch.cat([self.forward_lstm(pieces)[0], self.backward_lstm(backwards)[0]], -1)
        return states.gather(0, last.expand(-1, -1, 2 * _UNITS))[0]

    def forward(
        self,
        hidden: Tensor,
        layout: Layout,
        is_concept: Tensor,
        paths: Tensor,
        path_grid: Tensor,
        path_mask: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Adds knowledge to the concepts' rows of `hidden`, in the requests that have paths.

        `hidden` [rows, width], `is_concept` [rows], `paths` [paths, 200], `path_grid` and
        `path_mask` [requests, slots]. Also returns the attention, [requests, width, slots].
        """
        keys, values = self.attention.memory(paths, Layout(path_grid, layout.cells))
        weights = self.attention.weigh(hidden, layout, keys, path_mask[:, None, None])
        knowledge = self.attention.mix(weights, layout, values)
        has_paths = (path_mask[:, :1] == 0).expand_as(layout.grid).flatten()[layout.cells]
        return hidden + knowledge * (is_concept & has_paths)[:, None], weights[:, 0]

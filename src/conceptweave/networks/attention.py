"""Attention over packed rows."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Layout(NamedTuple):
    """`grid` [requests, width] names the row in each cell; `cells` [rows] is the reverse."""

    grid: Tensor
    cells: Tensor

    def spread(self, rows: Tensor, heads: int, size: int) -> Tensor:
        """[rows, heads * size] -> [requests, heads, width, size]."""
        return nn.functional.embedding(self.grid, rows).unflatten(-1, (heads, size)).transpose(1, 2)

    def collect(self, spread: Tensor) -> Tensor:
        """The inverse of `spread`."""
        return spread.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, self.cells)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, *, memory_width: int | None = None) -> None:
        super().__init__()
        inner = memory_width or width
        self.shape = heads, inner // heads
        self.scale = float((inner // heads) ** -0.5)
        self.q_proj = nn.Linear(width, inner)
        self.k_proj = nn.Linear(inner, inner)
        self.v_proj = nn.Linear(inner, inner)
        self.out_proj = nn.Linear(inner, width)

    def memory(self, rows: Tensor, layout: Layout) -> list[Tensor]:
        """Keys and values, each [requests, heads, length, size]."""
        return [layout.spread(p(rows), *self.shape) for p in (self.k_proj, self.v_proj)]

    def weigh(self, rows: Tensor, layout: Layout, keys: Tensor, mask: Tensor) -> Tensor:
        """`mask` is added to the scores, [requests, heads, width, length]."""
        queries = layout.spread(self.q_proj(rows), *self.shape)
        return (queries @ keys.transpose(2, 3) * self.scale + mask).softmax(-1)

    def mix(self, weights: Tensor, layout: Layout, values: Tensor) -> Tensor:
        return self.out_proj(layout.collect(weights @ values))

    def forward(self, rows: Tensor, layout: Layout, memory: list[Tensor], mask: Tensor) -> Tensor:
        return self.mix(self.weigh(rows, layout, memory[0], mask), layout, memory[1])

    def step(
        self, rows: Tensor, layout: Layout, past: list[Tensor], mask: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """Each row attends to itself and to the part of its request's `past` that `mask` shows.

        Also returns the rows' own keys and values, each [rows, heads * size].
        """
        own = [self.k_proj(rows), self.v_proj(rows)]
        query, key, value = (layout.spread(x, *self.shape) for x in (self.q_proj(rows), *own))
        earlier = query @ past[0].transpose(2, 3) * self.scale + mask
        itself = (query * key).sum(-1, keepdim=True) * self.scale
        weights = torch.cat([earlier, itself], -1).softmax(-1)
        attended = weights[..., :-1] @ past[1] + weights[..., -1:] * value
        return self.out_proj(layout.collect(attended)), own

"""What BART and UniLM share: embeddings, an encoder with knowledge injection, and the softmax.

Hidden states are packed rows, [rows, width], with a `Layout` for attention. The runtimes call four
stages: `encode_paths`, `encode`, `embed_extras` and `step`. Training calls `forward`.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from conceptweave.networks.attention import Layout
from conceptweave.networks.injection import Injection
from conceptweave.networks.layers import Layer, Stack
from conceptweave.runtime.checkpoints import NetworkConfig
from conceptweave.runtime.source import CONCEPT_ROLES

OWN_MODULES = ("injection", "roles", "agenda", "shortlist_bias")  # no checkpoint has these


class Encoded(NamedTuple):
    """The encoder's own keys and values, its output's packed rows, and its attention to paths."""

    keys_and_values: list[Tensor]
    hidden: Tensor
    layout: Layout
    attention: Tensor


class Backbone(nn.Module, ABC):
    shortlist: Tensor

    def __init__(self, config: NetworkConfig, shortlist: list[int]) -> None:
        super().__init__()
        self.config = config
        sizes = config.d_model, config.encoder_attention_heads, config.encoder_ffn_dim
        self._layers = [Layer(*sizes, config.layer_norm_eps) for _ in range(config.encoder_layers)]
        self.shared = nn.Embedding(config.vocab_size, config.d_model)
        self.encoder = Stack(config, self._layers)
        self.injection = Injection(config.d_model)
        self.shortlist_bias = nn.Parameter(torch.zeros(len(shortlist)))
        self.register_buffer("shortlist", torch.tensor(shortlist), persistent=False)

    @abstractmethod
    def _role_vectors(self, roles: Tensor) -> Tensor:
        """What is added to the source's embeddings."""

    @abstractmethod
    def _memory(self, encoded: Encoded) -> list[Tensor]:
        """What targets attend to."""

    @abstractmethod
    def _read_target(
        self, pieces: Tensor, layout: Layout, memory: list[Tensor], mask: Tensor
    ) -> Tensor:
        """The state that predicts what follows each of the packed `pieces`."""

    @abstractmethod
    def _read_piece(
        self,
        pieces: Tensor,
        position: Tensor,
        layout: Layout,
        memory: list[Tensor],
        mask: Tensor,
        past: list[Tensor],
        past_mask: Tensor,
    ) -> tuple[Tensor, list[Tensor]]:
        """The same for one new piece a hypothesis, with each layer's new keys and values."""

    def _add_bias(self, logits: Tensor, pieces: Tensor) -> Tensor:
        return logits

    def encode_paths(self, pieces: Tensor, lengths: Tensor) -> list[Tensor]:
        """`pieces` [paths, length] -> one vector a path."""
        return [self.injection.encode_paths(self.shared(pieces.T), lengths)]

    def read_source(
        self,
        paths: Tensor,
        path_grid: Tensor,
        path_mask: Tensor,
        pieces: Tensor,
        roles: Tensor,
        positions: Tensor,
        grid: Tensor,
        cells: Tensor,
        mask: Tensor,
    ) -> Encoded:
        layout, own = Layout(grid, cells), []
        hidden = self.encoder.embed(self.shared(pieces) + self._role_vectors(roles), positions)
        for depth, layer in enumerate(self._layers):
            own += layer.self_attn.memory(hidden, layout)
            hidden = layer.feed_forward(layer.attend(hidden, layout, own[-2:], mask[:, None, None]))
            if depth == 0:
                is_concept = (roles >= CONCEPT_ROLES.start) & (roles < CONCEPT_ROLES.stop)
                hidden, attention = self.injection(
                    hidden, layout, is_concept, paths, path_grid, path_mask
                )
        return Encoded(own, hidden, layout, attention)

    def encode(self, *inputs: Tensor) -> list[Tensor]:
        """Keys and values for each layer that reads the target, [requests, heads, length, size].

        Any agenda's items follow, and last the attention to paths.
        """
        encoded = self.read_source(*inputs)
        return [*self._memory(encoded), encoded.attention]

    def embed_extras(self, extras: Tensor, mask: Tensor) -> list[Tensor]:
        """[requests, extras] each -> vectors [requests, width, extras] and masked biases."""
        return [self.shared(extras).transpose(1, 2), self._add_bias(mask, extras)[:, None]]

    def _shortlist_logits(self, hidden: Tensor) -> Tensor:
        logits = functional.linear(hidden, self.shared(self.shortlist), self.shortlist_bias)
        return self._add_bias(logits, self.shortlist)

    def forward(
        self,
        path_inputs: list[Tensor],
        source_inputs: list[Tensor],
        pieces: Tensor,
        layout: Layout,
        extras: Tensor,
        unmet: Tensor,
        encoded: Encoded | None = None,
    ) -> Tensor:
        """Logits after each of the packed target `pieces`, [rows, shortlist + extras].

        A student is given what its teacher `encoded`, since they have the same encoder.
        """
        encoded = encoded or self.read_source(*self.encode_paths(*path_inputs), *source_inputs)
        memory = self._memory(encoded) + ([unmet] if self.config.has_agenda else [])
        hidden = self._read_target(pieces, layout, memory, source_inputs[-1])
        own_logits = self._add_bias(hidden @ self.shared(extras).T, extras)
        return torch.cat([self._shortlist_logits(hidden), own_logits], -1)

    def step(
        self,
        pieces: Tensor,
        position: Tensor,
        grid: Tensor,
        cells: Tensor,
        extras: Tensor,
        extras_bias: Tensor,
        source_mask: Tensor,
        past_mask: Tensor,
        *caches: Tensor,
    ) -> list[Tensor]:
        """Feed each hypothesis one piece.

        `pieces` [rows], `position` [1], `extras` and `extras_bias` from `embed_extras`,
        `past_mask` [requests, beam, past]. `caches` are the memory from `encode`, any agenda's
        `unmet`, then each layer's past keys and values, [requests, heads, past, size]. Returns
        log-probabilities [rows, shortlist + extras], then the new keys and values, [rows, width].
        """
        memory, past = list(caches[: -self.config.caches]), list(caches[-self.config.caches :])
        hidden, present = self._read_piece(
            pieces, position, Layout(grid, cells), memory, source_mask, past, past_mask[:, None]
        )
        own_logits = functional.embedding(grid, hidden) @ extras + extras_bias
        logits = [self._shortlist_logits(hidden), own_logits.flatten(0, 1).index_select(0, cells)]
        return [torch.cat(logits, -1).log_softmax(-1), *present]

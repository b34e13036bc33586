"""BART with concept roles and knowledge injection.

Modules carry the names of the Hugging Face checkpoint, so a bundle can name the tensors that it
adapts. Hidden states are packed rows, [rows, width], with a `Layout` for attention. The runtimes
call four stages: `encode_paths`, `encode`, `embed_extras` and `step`.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from conceptweave.networks.attention import Attention, Layout
from conceptweave.networks.injection import Injection
from conceptweave.runtime.bundle import NetworkConfig
from conceptweave.runtime.source import FIRST_CONCEPT_ROLE, MASKED, ROLES

_POSITION_OFFSET = 2  # the checkpoint leaves its first two position vectors unused


class EncoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.self_attn = Attention(width, heads)
        self.self_attn_layer_norm = nn.LayerNorm(width)
        self.fc1 = nn.Linear(width, inner)
        self.fc2 = nn.Linear(inner, width)
        self.final_layer_norm = nn.LayerNorm(width)

    def attend_to_self(self, hidden: Tensor, layout: Layout, mask: Tensor) -> Tensor:
        attended = self.self_attn(hidden, layout, self.self_attn.memory(hidden, layout), mask)
        hidden = self.self_attn_layer_norm(hidden + attended)
        return hidden

    def feed_forward(self, hidden: Tensor) -> Tensor:
        hidden = self.final_layer_norm(hidden + self.fc2(functional.gelu(self.fc1(hidden))))
        return hidden


class DecoderLayer(EncoderLayer):
    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__(width, heads, inner)
        self.encoder_attn = Attention(width, heads)
        self.encoder_attn_layer_norm = nn.LayerNorm(width)

    def finish(self, hidden: Tensor, layout: Layout, memory: list[Tensor], mask: Tensor) -> Tensor:
        """All that follows self-attention."""
        attended = self.encoder_attn(hidden, layout, memory, mask[:, None, None])
        return self.feed_forward(self.encoder_attn_layer_norm(hidden + attended))


class Stack(nn.Module):
    def __init__(self, config: NetworkConfig, layers: list[EncoderLayer]) -> None:
        super().__init__()
        positions = config.max_position_embeddings + _POSITION_OFFSET
        self.embed_positions = nn.Embedding(positions, config.d_model)
        self.layernorm_embedding = nn.LayerNorm(config.d_model)
        self.layers = nn.ModuleList(layers)

    def embed(self, vectors: Tensor, positions: Tensor) -> Tensor:
        vectors = self.layernorm_embedding(
            vectors + self.embed_positions(positions + _POSITION_OFFSET)
        )
        return vectors


class Bart(nn.Module):
    shortlist: Tensor

    def __init__(self, config: NetworkConfig, shortlist: list[int]) -> None:
        super().__init__()
        self.config = config
        width = config.d_model
        self._encoder_layers = [
            EncoderLayer(width, config.encoder_attention_heads, config.encoder_ffn_dim)
            for _ in range(config.encoder_layers)
        ]
        self._decoder_layers = [
            DecoderLayer(width, config.decoder_attention_heads, config.decoder_ffn_dim)
            for _ in range(config.decoder_layers)
        ]
        self.shared = nn.Embedding(config.vocab_size, width)
        self.encoder = Stack(config, self._encoder_layers)
        self.decoder = Stack(config, [*self._decoder_layers])
        self.roles = nn.Embedding(ROLES, width, _weight=torch.zeros(ROLES, width))
        self.injection = Injection(width)
        self.shortlist_bias = nn.Parameter(torch.zeros(len(shortlist)))
        self.register_buffer("shortlist", torch.tensor(shortlist), persistent=False)

    def encode_paths(self, pieces: Tensor, lengths: Tensor) -> list[Tensor]:
        """`pieces` [paths, length] -> one vector a path."""
        return [self.injection.encode_paths(self.shared(pieces.T), lengths)]

    def encode(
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
    ) -> list[Tensor]:
        """Each decoder layer's keys and values for the sources, [requests, heads, length, size]."""
        layout = Layout(grid, cells)
        hidden = self.encoder.embed(self.shared(pieces) + self.roles(roles), positions)
        for depth, layer in enumerate(self._encoder_layers):
            hidden = layer.feed_forward(layer.attend_to_self(hidden, layout, mask[:, None, None]))
            if depth == 0:
                is_concept = roles >= FIRST_CONCEPT_ROLE
                hidden = self.injection(hidden, layout, is_concept, paths, path_grid, path_mask)
        attentions = (layer.encoder_attn for layer in self._decoder_layers)
        return [tensor for attention in attentions for tensor in attention.memory(hidden, layout)]

    def embed_extras(self, extras: Tensor) -> list[Tensor]:
        """`extras` [requests, extras] -> their output vectors, [requests, width, extras]."""
        return [self.shared(extras).transpose(1, 2)]

    def _shortlist_logits(self, hidden: Tensor) -> Tensor:
        return functional.linear(hidden, self.shared(self.shortlist), self.shortlist_bias)

    def forward(
        self,
        path_inputs: list[Tensor],
        source_inputs: list[Tensor],
        pieces: Tensor,
        layout: Layout,
        extras: Tensor,
    ) -> Tensor:
        """Logits after each of the packed target `pieces`, [rows, shortlist + extras]."""
        memory = self.encode(*self.encode_paths(*path_inputs), *source_inputs)
        length = layout.grid.shape[1]
        causal = torch.full((length, length), float(MASKED), device=pieces.device).triu(1)
        hidden = self.decoder.embed(self.shared(pieces), layout.cells % length)
        for i, layer in enumerate(self._decoder_layers):
            hidden = layer.attend_to_self(hidden, layout, causal)
            hidden = layer.finish(hidden, layout, memory[2 * i : 2 * i + 2], source_inputs[-1])
        return torch.cat([self._shortlist_logits(hidden), hidden @ self.shared(extras).T], -1)

    def step(
        self,
        pieces: Tensor,
        position: Tensor,
        grid: Tensor,
        cells: Tensor,
        extras: Tensor,
        extras_mask: Tensor,
        source_mask: Tensor,
        past_mask: Tensor,
        *caches: Tensor,
    ) -> list[Tensor]:
        """Feed each hypothesis one piece.

        `pieces` [rows], `position` [1], `extras` from `embed_extras`, `extras_mask`
        [requests, extras], `past_mask` [requests, beam, past]. `caches` are what `encode` returned,
        then each layer's past keys and values, [requests, heads, past, size]. Returns
        log-probabilities [rows, shortlist + extras], then each layer's new keys and values.
        """
        layout = Layout(grid, cells)
        memory, past = list(caches[: len(caches) // 2]), list(caches[len(caches) // 2 :])
        hidden = self.decoder.embed(self.shared(pieces), position)
        present: list[Tensor] = []
        for i, layer in enumerate(self._decoder_layers):
            pair = slice(2 * i, 2 * i + 2)
            attended, own = layer.self_attn.step(hidden, layout, past[pair], past_mask[:, None])
            hidden = layer.self_attn_layer_norm(hidden + attended)
            hidden = layer.finish(hidden, layout, memory[pair], source_mask)
            present += own
        beams = functional.embedding(grid, hidden)
        own_logits = beams @ extras + extras_mask[:, None]
        logits = [self._shortlist_logits(hidden), own_logits.flatten(0, 1).index_select(0, cells)]
        return [torch.cat(logits, -1).log_softmax(-1), *present]

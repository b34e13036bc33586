"""BART, told each concept's part of speech by a role embedding."""

import torch
from torch import Tensor, nn

from conceptweave.networks.agenda import Agenda
from conceptweave.networks.attention import Attention, Layout
from conceptweave.networks.backbone import Backbone, Encoded
from conceptweave.networks.layers import Layer, Stack
from conceptweave.runtime.checkpoints import NetworkConfig
from conceptweave.runtime.source import MASKED, ROLES


class DecoderLayer(Layer):
    def __init__(self, width: int, heads: int, inner: int, epsilon: float) -> None:
        super().__init__(width, heads, inner, epsilon)
        self.encoder_attn = Attention(width, heads)
        self.encoder_attn_layer_norm = nn.LayerNorm(width, epsilon)

    def finish(self, hidden: Tensor, layout: Layout, memory: list[Tensor], mask: Tensor) -> Tensor:
        """All that follows self-attention."""
        attended = self.encoder_attn(hidden, layout, memory, mask)
        return self.feed_forward(self.encoder_attn_layer_norm(hidden + self.dropout(attended)))


class Bart(Backbone):
    """With an agenda, its items end the `memory`, and `unmet` follows them."""

    def __init__(self, config: NetworkConfig, shortlist: list[int]) -> None:
        super().__init__(config, shortlist)
        width, heads = config.d_model, config.decoder_attention_heads
        self._decoder_layers = [
            DecoderLayer(width, heads, config.decoder_ffn_dim, config.layer_norm_eps)
            for _ in range(config.decoder_layers)
        ]
        self.decoder = Stack(config, [*self._decoder_layers])
        self.roles = nn.Embedding(ROLES, width, _weight=torch.zeros(ROLES, width))
        self.agenda = Agenda(width, config.decoder_layers, heads) if config.has_agenda else None

    def _role_vectors(self, roles: Tensor) -> Tensor:
        return self.roles(roles)

    def _memory(self, encoded: Encoded) -> list[Tensor]:
        hidden, layout = encoded.hidden, encoded.layout
        attentions = (layer.encoder_attn for layer in self._decoder_layers)
        memory = [tensor for attention in attentions for tensor in attention.memory(hidden, layout)]
        if self.agenda:
            memory.append(layout.spread(self.agenda.items(hidden), 1, self.config.d_model))
        return memory

    def _begin(
        self, pieces: Tensor, positions: Tensor, layout: Layout, memory: list[Tensor], mask: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """The first layer's input, and each layer's mask over the source."""
        hidden = self.decoder.embed(self.shared(pieces), positions)
        masks = [mask[:, None, None]] * len(self._decoder_layers)
        if self.agenda:
            items, unmet = memory[-2:]
            hidden = hidden + layout.collect(unmet[:, None] @ items)
            masks = [each + self.agenda.attention_bias(i, unmet) for i, each in enumerate(masks)]
        return hidden, masks

    def _read_target(
        self, pieces: Tensor, layout: Layout, memory: list[Tensor], mask: Tensor
    ) -> Tensor:
        length = layout.grid.shape[1]
        causal = torch.full((length, length), float(MASKED), device=pieces.device).triu(1)
        hidden, masks = self._begin(pieces, layout.cells % length, layout, memory, mask)
        for i, layer in enumerate(self._decoder_layers):
            hidden = layer.attend(hidden, layout, layer.self_attn.memory(hidden, layout), causal)
            hidden = layer.finish(hidden, layout, memory[2 * i : 2 * i + 2], masks[i])
        return hidden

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
        hidden, masks = self._begin(pieces, position, layout, memory, mask)
        present: list[Tensor] = []
        for i, layer in enumerate(self._decoder_layers):
            pair = slice(2 * i, 2 * i + 2)
            attended, own = layer.self_attn.step(hidden, layout, past[pair], past_mask)
            hidden = layer.self_attn_layer_norm(hidden + attended)
            hidden = layer.finish(hidden, layout, memory[pair], masks[i])
            present += own
        return hidden, present

"""BART, told each concept's part of speech by a role embedding."""

import torch
from torch import Tensor, nn

from conceptweave.networks.attention import Attention, Layout
from conceptweave.networks.backbone import Backbone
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
        attended = self.encoder_attn(hidden, layout, memory, mask[:, None, None])
        return self.feed_forward(self.encoder_attn_layer_norm(hidden + self.dropout(attended)))


class Bart(Backbone):
    def __init__(self, config: NetworkConfig, shortlist: list[int]) -> None:
        super().__init__(config, shortlist)
        sizes = config.d_model, config.decoder_attention_heads, config.decoder_ffn_dim
        self._decoder_layers = [
            DecoderLayer(*sizes, config.layer_norm_eps) for _ in range(config.decoder_layers)
        ]
        self.decoder = Stack(config, [*self._decoder_layers])
        self.roles = nn.Embedding(ROLES, config.d_model, _weight=torch.zeros(ROLES, config.d_model))

    def _role_vectors(self, roles: Tensor) -> Tensor:
        return self.roles(roles)

    def _memory(self, own: list[Tensor], hidden: Tensor, layout: Layout) -> list[Tensor]:
        attentions = (layer.encoder_attn for layer in self._decoder_layers)
        return [tensor for attention in attentions for tensor in attention.memory(hidden, layout)]

    def _read_target(
        self, pieces: Tensor, layout: Layout, memory: list[Tensor], mask: Tensor
    ) -> Tensor:
        length = layout.grid.shape[1]
        causal = torch.full((length, length), float(MASKED), device=pieces.device).triu(1)
        hidden = self.decoder.embed(self.shared(pieces), layout.cells % length)
        for i, layer in enumerate(self._decoder_layers):
            hidden = layer.attend(hidden, layout, layer.self_attn.memory(hidden, layout), causal)
            hidden = layer.finish(hidden, layout, memory[2 * i : 2 * i + 2], mask)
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
        hidden = self.decoder.embed(self.shared(pieces), position)
        present: list[Tensor] = []
        for i, layer in enumerate(self._decoder_layers):
            pair = slice(2 * i, 2 * i + 2)
            attended, own = layer.self_attn.step(hidden, layout, past[pair], past_mask)
            hidden = layer.self_attn_layer_norm(hidden + attended)
            hidden = layer.finish(hidden, layout, memory[pair], mask)
            present += own
        return hidden, present

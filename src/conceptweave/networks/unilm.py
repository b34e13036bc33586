"""UniLM: BERT's layers, where all positions see the source and the target is causal.

Each target piece is fed together with a `[MASK]` in the next position, which predicts the next
piece and which nothing else sees. So one pass gives a loss on every piece, and decoding caches
all but the masks. The protocol's start piece has no place in UniLM, and is hidden from all.
"""

import torch
from torch import Tensor, nn

from conceptweave.networks.attention import Layout
from conceptweave.networks.backbone import Backbone, Encoded
from conceptweave.runtime.checkpoints import NetworkConfig
from conceptweave.runtime.source import MASKED

_SOURCE, _TARGET = 0, 1


def _hidden_unless(is_seen: Tensor) -> Tensor:
    return (~is_seen).float() * float(MASKED)


def _doubled(layout: Layout) -> Layout:
    """The layout of all the pieces' rows followed by all their masks' rows."""
    width, rows = layout.grid.shape[1], layout.cells.shape[0]
    cells = layout.cells + layout.cells // width * width
    return Layout(
        torch.cat([layout.grid, layout.grid + rows], 1), torch.cat([cells, cells + width])
    )


class UniLm(Backbone):
    def __init__(self, config: NetworkConfig, shortlist: list[int]) -> None:
        super().__init__(config, shortlist)
        width = config.d_model
        self.segments = nn.Embedding(2, width)
        self.head = nn.Sequential(
            nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width, config.layer_norm_eps)
        )
        self.piece_bias = nn.Parameter(torch.zeros(config.vocab_size))

    def _role_vectors(self, roles: Tensor) -> Tensor:
        return self.segments.weight[_SOURCE]

    def _memory(self, encoded: Encoded) -> list[Tensor]:
        return encoded.keys_and_values

    def _add_bias(self, logits: Tensor, pieces: Tensor) -> Tensor:
        return logits + self.piece_bias[pieces]

    def _read(
        self,
        pieces: Tensor,
        steps: Tensor,
        layout: Layout,
        *,
        source_mask: Tensor,
        earlier: list[list[Tensor]],
        earlier_mask: Tensor,
        sees: Tensor,
    ) -> tuple[Tensor, list[Tensor]]:
        """Run `pieces` and their masks. `steps` count from the start piece.

        Rows attend to the parts of `earlier` keys and values that `earlier_mask` [requests, 1,
        width, keys] shows, and cell i attends to cell j's piece if `sees[i, j]`.
        """
        rows, (requests, width) = pieces.shape[0], layout.grid.shape
        positions = (source_mask == 0).sum(1)[layout.cells // width] + steps
        fed = torch.cat([pieces, torch.full_like(pieces, self.config.decoder_start_token_id)])
        vectors = self.shared(fed) + self.segments.weight[_TARGET]
        hidden = self.encoder.embed(vectors, torch.cat([positions - 1, positions]))

        cells = torch.arange(2 * width, device=pieces.device)
        own_mask = _hidden_unless(
            torch.cat([sees.repeat(2, 1), cells[:, None] == cells[width:]], 1)
        )
        mask = torch.cat(
            [earlier_mask.repeat(1, 1, 2, 1), own_mask.expand(requests, 1, -1, -1)], -1
        )
        both, present = _doubled(layout), []
        for i, layer in enumerate(self._layers):
            own = layer.self_attn.memory(hidden, both)
            memory = [
                torch.cat([*(part[2 * i + j] for part in earlier), own[j]], 2) for j in (0, 1)
            ]
            hidden = layer.feed_forward(layer.attend(hidden, both, memory, mask))
            present += own
        return self.head(hidden[rows:]), present

    def _read_target(
        self, pieces: Tensor, layout: Layout, memory: list[Tensor], mask: Tensor
    ) -> Tensor:
        steps = torch.arange(layout.grid.shape[1], device=pieces.device)
        return self._read(
            pieces,
            layout.cells % len(steps),
            layout,
            source_mask=mask,
            earlier=[memory],
            earlier_mask=mask[:, None, None].expand(-1, -1, len(steps), -1),
            sees=(steps > 0) & (steps <= steps[:, None]),
        )[0]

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
        beam = layout.grid.shape[1]
        slots, cells = (torch.arange(n, device=pieces.device) for n in (past_mask.shape[3], beam))
        past_mask = past_mask + _hidden_unless(slots >= beam)  # the start piece's slots
        hidden, present = self._read(
            pieces,
            position,
            layout,
            source_mask=mask,
            earlier=[memory, past],
            earlier_mask=torch.cat([mask[:, None, None].expand(-1, -1, beam, -1), past_mask], -1),
            sees=(position > 0) & (cells == cells[:, None]),
        )
        return hidden, [layout.collect(tensor[:, :, :beam]) for tensor in present]

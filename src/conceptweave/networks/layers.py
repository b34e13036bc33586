"""The transformer layers that both backbones are made of, under the names of BART's checkpoint."""

from torch import Tensor, nn
from torch.nn import functional

from conceptweave.networks.attention import Attention, Layout
from conceptweave.runtime.checkpoints import NetworkConfig


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int, epsilon: float) -> None:
        super().__init__()
        self.self_attn = Attention(width, heads)
        self.self_attn_layer_norm = nn.LayerNorm(width, epsilon)
        self.fc1 = nn.Linear(width, inner)
        self.fc2 = nn.Linear(inner, width)
        self.final_layer_norm = nn.LayerNorm(width, epsilon)
        self.dropout = nn.Dropout(0.0)

    def attend(self, hidden: Tensor, layout: Layout, memory: list[Tensor], mask: Tensor) -> Tensor:
        attended = self.self_attn(hidden, layout, memory, mask)
        return self.self_attn_layer_norm(hidden + self.dropout(attended))

    def feed_forward(self, hidden: Tensor) -> Tensor:
        change = self.fc2(functional.gelu(self.fc1(hidden)))
        return self.final_layer_norm(hidden + self.dropout(change))


class Stack(nn.Module):
    def __init__(self, config: NetworkConfig, layers: list[Layer]) -> None:
        super().__init__()
        self._offset = 2 if config.architecture == "bart" else 0  # BART skips two positions
        positions = config.max_position_embeddings + self._offset
        self.embed_positions = nn.Embedding(positions, config.d_model)
        self.layernorm_embedding = nn.LayerNorm(config.d_model, config.layer_norm_eps)
        self.layers = nn.ModuleList(layers)

    def embed(self, vectors: Tensor, positions: Tensor) -> Tensor:
        return self.layernorm_embedding(vectors + self.embed_positions(positions + self._offset))

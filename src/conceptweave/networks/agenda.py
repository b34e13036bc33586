"""Tells a decoder which concepts are still to come.

The search knows this already, and a shallow decoder is poor at working it out for itself.
"""

from torch import Tensor, nn, zeros

_RANK = 128
_FOCUS_GAIN = 8.0  # lets these few numbers move as fast as the weights around them


class Agenda(nn.Module):
    """`unmet` is 1 at each piece of a concept not yet met, [requests, width, source]."""

    def __init__(self, width: int, layers: int, heads: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, _RANK)
        self.widen = nn.Linear(_RANK, width)
        self.focus = nn.ParameterList([zeros(heads, 1, 1) for _ in range(layers)])
        for parameter in self.widen.parameters():
            nn.init.zeros_(parameter)

    def items(self, encoded: Tensor) -> Tensor:
        """What each source piece adds to the decoder's input while it is unmet."""
        return self.widen(self.narrow(encoded))

    def attention_bias(self, layer: int, unmet: Tensor) -> Tensor:
        """[requests, heads, width, source]."""
        return unmet[:, None] * (self.focus[layer] * _FOCUS_GAIN)

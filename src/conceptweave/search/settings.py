"""How hard one search tries, and the searches that make up each effort."""

import math
from dataclasses import dataclass, replace
from typing import Literal

Effort = Literal["fast", "balanced", "best"]
Decoder = Literal["guaranteed", "beam", "best-n"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Rewards, penalties and margins are in nats, like the log-probabilities they are added to."""

    beam: int
    reward: float = 0.4  # for each concept met; much more gives word salad
    margin: float = 2.5  # a hypothesis this far behind its request's best is dropped
    repeat_penalty: float = 2.0
    length_power: float = 0.7  # an ended hypothesis's score is divided by its length to this power
    blocks_trigrams: bool = False

    def for_sentences(self, n: int) -> "Settings":
        """Wide enough to find `n` different sentences."""
        return replace(self, beam=max(self.beam, 3 * n), margin=self.margin + 2) if n > 1 else self


# A request that fails one search goes on to the next.
_RETRIES = (
    Settings(beam=6, reward=1.5, margin=5),
    Settings(beam=8, reward=3, margin=7),
    Settings(beam=24, reward=6, margin=14),
)
EFFORTS: dict[Effort, tuple[Settings, ...]] = {
    "fast": (Settings(beam=2, margin=2), *_RETRIES),
    "balanced": (Settings(beam=4), *_RETRIES),
    "best": (Settings(beam=16, margin=6), *_RETRIES),
}

# The paper's decoders: no constraints, no second attempt, and sentences ranked by probability.
PLAIN = Settings(
    beam=5, reward=0, margin=math.inf, repeat_penalty=0, length_power=0, blocks_trigrams=True
)
BEST_N = 4

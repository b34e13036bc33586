"""How hard one search tries, and the searches that make up each effort."""

import math
from dataclasses import dataclass
from typing import Literal

Effort = Literal["fast", "balanced", "best"]
Decoder = Literal["guaranteed", "beam", "best-n"]
LENGTH_POWER = 0.7  # an ended hypothesis's score is divided by its length to this power


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Rewards, penalties and margins are in nats, like the log-probabilities they are added to."""

    beam: int
    reward: float = 0.25  # for each concept met; much more gives word salad
    margin: float = 2.5  # a hypothesis this far behind its request's best is dropped
    repeat_penalty: float = 2.0
    pronoun_penalty: float = 0.8  # as the first word, where it has nothing to refer to
    opening_penalty: float = 2.0  # for a concept as the first word, which is often no fit subject
    length_power: float = LENGTH_POWER
    variety: float = 1.5  # against a word that an earlier sentence for the request has
    hasty: bool = False  # takes only one-hop paths, and never thinks again about a valid sentence
    blocks_trigrams: bool = False

    @property
    def breadth(self) -> int:
        """How many of its likeliest pieces a hypothesis may choose from."""
        return self.beam + 4


# A request that fails one search goes on to the next.
EFFORTS: dict[Effort, tuple[Settings, ...]] = {
    "fast": (
        Settings(beam=1, reward=0.4, hasty=True),
        Settings(beam=2, reward=2, margin=4, variety=3),
        Settings(beam=8, reward=5, margin=12, variety=8),
    ),
    "balanced": (
        Settings(beam=1, margin=1.5),
        Settings(beam=2, reward=1.5, margin=1.5, variety=2.5),
        Settings(beam=4, reward=3, margin=7, variety=5),
        Settings(beam=10, reward=6, margin=14, variety=9),
    ),
    "best": (
        Settings(beam=3, margin=3),
        Settings(beam=6, reward=1.5, margin=4, variety=2.5),
        Settings(beam=8, reward=3, margin=7, variety=5),
        Settings(beam=16, reward=6, margin=14, variety=9),
    ),
}

# The paper's decoders: no constraints, no second attempt, and sentences ranked by probability.
PLAIN = Settings(
    beam=5,
    reward=0,
    margin=math.inf,
    repeat_penalty=0,
    pronoun_penalty=0,
    opening_penalty=0,
    length_power=0,
    blocks_trigrams=True,
)
BEST_N = 4

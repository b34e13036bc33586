"""Paired-bootstrap intervals for the difference between two systems."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pycocoevalcap.bleu.bleu_scorer import cook_refs, cook_test
from pycocoevalcap.cider.cider import Cider

from conceptweave.evaluation.coverage import coverage_by_sentence
from conceptweave.evaluation.tokens import tokenise
from conceptweave.language.scene import Scene

_RESAMPLES = 2000
Samples = dict[str, NDArray[np.float64]]


class PairedBootstrap:
    """Every system is scored on the same resamples of the concept sets."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._scenes = scenes
        self._truth = tokenise(scene.sentences for scene in scenes)
        sets = len(scenes)
        draws = np.random.default_rng(0).multinomial(sets, np.full(sets, 1 / sets), _RESAMPLES)
        self._weights = np.vstack([np.ones(sets), draws]) / sets

    def resample(self, texts: Sequence[str]) -> Samples:
        """Each metric on all the sets, and then on each resample."""
        guess = tokenise([text] for text in texts)
        cooked = [
            cook_test(guess[i][0], cook_refs(refs), eff="closest")
            for i, refs in self._truth.items()
        ]
        length, reference_length, matches, ngrams = (
            self._weights @ np.array([counts[name] for counts in cooked]) + 1e-12
            for name in ("testlen", "reflen", "correct", "guess")
        )
        brevity = np.exp(np.minimum(0, 1 - reference_length / length))
        samples = {
            "bleu4": 100 * brevity * (matches / ngrams).prod(1) ** 0.25,
            "cider": 10 * self._weights @ Cider().compute_score(self._truth, guess)[1],
        }
        flags = coverage_by_sentence([scene.concepts for scene in self._scenes], texts)
        for name in ("missing_concepts", "mismatching_pos", "repeats"):
            if name in flags:
                samples[name] = 100 * self._weights @ flags[name]
        return samples

    @staticmethod
    def differences(ours: Samples, theirs: Samples) -> dict[str, dict[str, float]]:
        """For each metric, `ours` minus `theirs`, with its 95% interval."""
        found = {}
        for name in ours:
            whole, *resampled = ours[name] - theirs[name]
            values = np.round([whole, *np.percentile(resampled, [2.5, 97.5])], 2).tolist()
            found[name] = dict(zip(("difference", "low", "high"), values, strict=True))
        return found

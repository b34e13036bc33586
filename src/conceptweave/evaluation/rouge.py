"""ROUGE-2 and ROUGE-L: stemmed F1 against each single reference, averaged over references."""

from collections.abc import Sequence
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer

_NAMES = {"rouge2": "rouge2", "rougeL": "rouge_l"}


def rouge(references: Sequence[Sequence[str]], predictions: Sequence[str]) -> dict[str, float]:
    scorer = RougeScorer(list(_NAMES), use_stemmer=True)
    pairs = zip(references, predictions, strict=True)
    scores = [scorer.score(reference, text) for group, text in pairs for reference in group]
    return {name: 100 * fmean(s[kind].fmeasure for s in scores) for kind, name in _NAMES.items()}

"""What training minimises. `model` is a network, wrapped for mixed precision and processes."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from conceptweave.networks.backbone import Backbone
from conceptweave.search.settings import LENGTH_POWER
from conceptweave.training.batches import Batch, Wanted

_LABEL_SMOOTHING = 0.1
_TEACHER_SHARE = 0.8
_PREFERENCE_WEIGHT = 0.4  # more gives stilted sentences
_PREFERENCE_SHARPNESS = 2.0


def _preference_loss(logits: Tensor, wanted: Wanted) -> Tensor:
    """By the search's own measure, each rejected sentence should score below its better."""
    if not wanted.betters:
        return logits.new_zeros(())
    costs = functional.cross_entropy(logits, wanted.columns, reduction="none").split(wanted.lengths)
    scores = torch.stack([-cost.sum() / len(cost) ** LENGTH_POWER for cost in costs])
    examples = len(scores) - len(wanted.betters)
    leads = scores[wanted.betters] - scores[examples:]
    total = functional.softplus(-leads, beta=_PREFERENCE_SHARPNESS).sum()
    return _PREFERENCE_WEIGHT * total / examples


def sentence_loss(model: nn.Module, batch: Batch, wanted: Wanted) -> Tensor:
    logits, good = model(*batch), wanted.good_rows
    return _preference_loss(logits, wanted) + functional.cross_entropy(
        logits[:good], wanted.columns[:good], label_smoothing=_LABEL_SMOOTHING
    )


def student_loss(teacher: Backbone, model: nn.Module, batch: Batch, wanted: Wanted) -> Tensor:
    """Mostly against the teacher's probabilities, which say far more than one sentence can."""
    is_halved = any(p.dtype == torch.bfloat16 for p in teacher.parameters())
    labels = wanted.columns[: wanted.good_rows]
    with torch.no_grad(), torch.autocast(labels.device.type, torch.bfloat16, enabled=is_halved):
        encoded = teacher.read_source(*teacher.encode_paths(*batch.paths), *batch.sources)
        targets = teacher(*batch, encoded).float().softmax(-1) * _TEACHER_SHARE
        targets[torch.arange(len(labels)), labels] += 1 - _TEACHER_SHARE
    logits = model(*batch, encoded)
    return _preference_loss(logits, wanted) + functional.cross_entropy(logits, targets)

"""What training minimises. `model` is a network, wrapped for mixed precision and processes."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from conceptweave.networks.backbone import Backbone
from conceptweave.training.batches import Batch

_LABEL_SMOOTHING = 0.1
_TEACHER_SHARE = 0.8


def sentence_loss(model: nn.Module, batch: Batch, labels: Tensor) -> Tensor:
    return functional.cross_entropy(model(*batch), labels, label_smoothing=_LABEL_SMOOTHING)


def student_loss(teacher: Backbone, model: nn.Module, batch: Batch, labels: Tensor) -> Tensor:
    """Mostly against the teacher's probabilities, which say far more than one sentence can."""
    is_halved = any(p.dtype == torch.bfloat16 for p in teacher.parameters())
    with torch.no_grad(), torch.autocast(labels.device.type, torch.bfloat16, enabled=is_halved):
        encoded = teacher.read_source(*teacher.encode_paths(*batch.paths), *batch.sources)
        wanted = teacher(*batch, encoded).float().softmax(-1) * _TEACHER_SHARE
        wanted[torch.arange(len(labels)), labels] += 1 - _TEACHER_SHARE
    return functional.cross_entropy(model(*batch, encoded), wanted)

"""The resumable optimisation loop."""

import io
import time
from collections.abc import Callable
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from conceptweave import progress, storage
from conceptweave.errors import ConceptweaveError

_CHECKPOINT_SECONDS = 120
_REPORT_STEPS = 50
_WARMUP_SHARE = 0.04


def trained_tensors(network: nn.Module) -> dict[str, Tensor]:
    return {name: p.detach() for name, p in network.named_parameters() if p.requires_grad}


def optimise(
    network: nn.Module,
    loss_of: Callable[[nn.Module, int], Tensor],
    *,
    batches: int,
    learning_rate: float,
    accelerator: Accelerator,
    checkpoint: Path,
    run_id: str,
) -> None:
    """Minimise `loss_of(model, batch)` over each batch once, going on from `checkpoint`.

    The loss depends only on the weights and the batch's number, so a resumed run ends where an
    unbroken one would. `run_id` stands for the data and the settings.
    """
    network.to(accelerator.device)
    parameters = [p for p in network.parameters() if p.requires_grad]
    optimiser = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    steps, done = -(-batches // accelerator.num_processes), 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        if state["run_id"] != run_id:
            raise ConceptweaveError(
                f"{checkpoint} is from a run with other data or settings; repeat that command "
                "to finish it, or delete the file to start again"
            )
        network.load_state_dict(state["network"], strict=False)
        optimiser.load_state_dict(state["optimiser"])
        done = state["done"]
        progress.say(f"Resuming after step {done}")
    model, optimiser = accelerator.prepare(network, optimiser)

    saved, losses = time.monotonic(), []
    for step in progress.track(range(done, steps), f"Training for {steps} steps", steps - done):
        rate = learning_rate * min((step + 1) / (_WARMUP_SHARE * steps), 1 - step / steps)
        for group in optimiser.param_groups:
            group["lr"] = rate
        loss = loss_of(
            model, (step * accelerator.num_processes + accelerator.process_index) % batches
        )
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if not accelerator.is_main_process:
            continue
        if (step + 1) % _REPORT_STEPS == 0:
            progress.say(f"step {step + 1}/{steps}: loss {sum(losses) / len(losses):.3f}")
            losses.clear()
        if time.monotonic() - saved >= _CHECKPOINT_SECONDS or step + 1 == steps:
            state = {"network": trained_tensors(network), "optimiser": optimiser.state_dict()}
            torch.save(state | {"done": step + 1, "run_id": run_id}, saving := io.BytesIO())
            with storage.drafted(checkpoint) as draft:  # PyTorch would hide a full disk's error
                draft.write_bytes(saving.getbuffer())
            saved = time.monotonic()

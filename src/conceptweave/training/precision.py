"""Whether to train in bfloat16."""

import torch


def has_fast_bfloat16(device: torch.device) -> bool:
    """In hardware it is about three times as fast as float32; emulated, it is far slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))

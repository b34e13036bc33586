"""Reads the configs and tensor names of BART, BERT and UniLM checkpoints into our own terms."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from conceptweave.errors import ConceptweaveError

Weights = dict[str, NDArray[Any]]

# Our names are BART's. Applied in order, these turn BERT's and UniLM's into them.
_RENAMINGS = (
    (r"^(model|bert|unilm)\.", ""),
    (r"^decoder\.embed_tokens", "shared"),
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
    (r"^embeddings\.word_embeddings", "shared"),
    (r"^embeddings\.position_embeddings", "encoder.embed_positions"),
    (r"^embeddings\.token_type_embeddings", "segments"),
    (r"^embeddings\.LayerNorm", "encoder.layernorm_embedding"),
    (r"^encoder\.layer\.", "encoder.layers."),
    (r"attention\.self\.([qkv])\w+", r"self_attn.\1_proj"),
    (r"attention\.output\.dense", "self_attn.out_proj"),
    (r"attention\.output\.LayerNorm", "self_attn_layer_norm"),
    (r"intermediate\.dense", "fc1"),
    (r"output\.dense", "fc2"),
    (r"output\.LayerNorm", "final_layer_norm"),
    (r"^cls\.predictions\.transform\.dense", "head.0"),
    (r"^cls\.predictions\.transform\.LayerNorm", "head.2"),
    (r"^cls\.predictions\.bias", "piece_bias"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class NetworkConfig:
    """A network's sizes and special pieces, under the names of BART's Hugging Face config.

    A UniLM has no decoder. Its `decoder_start_token_id` is `[MASK]`. A student's decoder is made
    of the base's `kept_layers`.
    """

    architecture: Literal["bart", "unilm"] = "bart"
    vocab_size: int
    max_position_embeddings: int
    d_model: int
    layer_norm_eps: float = 1e-5
    encoder_layers: int
    encoder_attention_heads: int
    encoder_ffn_dim: int
    decoder_layers: int = 0
    decoder_attention_heads: int = 0
    decoder_ffn_dim: int = 0
    bos_token_id: int
    eos_token_id: int
    decoder_start_token_id: int
    has_agenda: bool = False
    kept_layers: Sequence[int] = ()

    @property
    def caches(self) -> int:
        """How many tensors of past keys and values decoding keeps."""
        return 2 * (self.decoder_layers or self.encoder_layers)


def read_config(config: Mapping[str, Any], tokenizer: Tokenizer) -> NetworkConfig:
    kind = config.get("model_type", "unilm")  # UniLM's own configs predate this key
    activation = config.get("activation_function", config.get("hidden_act"))
    if (
        activation != "gelu"
        or config.get("scale_embedding")
        or kind not in ("bart", "bert", "unilm")
    ):
        raise ConceptweaveError("the base model must be like bart-base, BERT or UniLM")
    if kind == "bart":
        return NetworkConfig(
            **{f.name: config[f.name] for f in fields(NetworkConfig) if f.name in config}
        )
    pieces = tokenizer.get_vocab()
    return NetworkConfig(
        architecture="unilm",
        vocab_size=config["vocab_size"],
        max_position_embeddings=config["max_position_embeddings"],
        d_model=config["hidden_size"],
        layer_norm_eps=config.get("layer_norm_epsilon", config.get("layer_norm_eps", 1e-5)),
        encoder_layers=config["num_hidden_layers"],
        encoder_attention_heads=config["num_attention_heads"],
        encoder_ffn_dim=config["intermediate_size"],
        bos_token_id=pieces["[CLS]"],
        eos_token_id=pieces["[SEP]"],
        decoder_start_token_id=pieces["[MASK]"],
    )


def _rename(name: str) -> str:
    for pattern, replacement in _RENAMINGS:
        name = re.sub(pattern, replacement, name)
    return name


def read_weights(tensors: Weights) -> Weights:
    weights = {_rename(name): t.astype(np.float32, copy=False) for name, t in tensors.items()}
    if "segments.weight" in weights:
        # Source and target: UniLM's types 4 and 5 of six, or BERT's only two.
        weights["segments.weight"] = weights["segments.weight"][-2:]
    return weights


def keep_layers(weights: Weights, kept: Sequence[int]) -> Weights:
    """`weights` with only the `kept` decoder layers, numbered afresh; or all, if none is named."""
    result = {}
    for name, tensor in weights.items():
        if not (kept and (layer := re.match(r"(decoder\.layers\.|agenda\.focus\.)(\d+)", name))):
            result[name] = tensor
        elif int(layer[2]) in kept:
            result[f"{layer[1]}{kept.index(int(layer[2]))}{name[layer.end() :]}"] = tensor
    return result

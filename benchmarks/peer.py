"""A bundle's weights, merged, on CTranslate2 in int8: beam 4, no knowledge, no constraints."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import ctranslate2
import torch
import transformers

from conceptweave.language.concepts import TAGS, parse_concept
from conceptweave.runtime.bundle import ADAPTER, MANIFEST, Bundle
from conceptweave.runtime.source import CONCEPT_ROLES, Style

CORES = os.cpu_count() or 1
_SHIPPED = "src/conceptweave/assets/model"


def _git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", *arguments], cwd=Path(__file__).parents[1])


def first_adapter(folder: Path) -> Bundle:
    """The first one shipped, from git's history: a six-layer bart-base tuned on CommonGen."""
    commit = _git("log", "--format=%H", "--", f"{_SHIPPED}/{ADAPTER}").split()[-1].decode()
    folder.mkdir()
    for name in (MANIFEST, ADAPTER):
        (folder / name).write_bytes(_git("show", f"{commit}:{_SHIPPED}/{name}"))
    if (bundle := Bundle.open(folder)).network.decoder_layers != 6:
        raise SystemExit("the peer's weights are in git's history; use a full clone")
    return bundle


def convert(bundle: Bundle, folder: Path) -> None:
    """CTranslate2 has no role embeddings, so those of untagged concepts go into the positions."""
    weights = {name: torch.from_numpy(array) for name, array in bundle.merged_weights().items()}
    roles, positions = weights["roles.weight"], weights["encoder.embed_positions.weight"]
    positions[2] += roles[Style.SENTENCE]
    positions[3:] += roles[CONCEPT_ROLES[2 * len(TAGS)]]
    config = transformers.BartConfig.from_dict(asdict(bundle.network) | {"normalize_before": False})
    model = transformers.BartForConditionalGeneration(config)
    model.model.load_state_dict(weights, strict=False)
    model.save_pretrained(folder / "merged")
    transformers.AutoTokenizer.from_pretrained(bundle.base.name).save_pretrained(folder / "merged")
    converter = ctranslate2.converters.TransformersConverter(str(folder / "merged"))
    converter.convert(str(folder / "int8"), quantization="int8")


class Peer:
    def __init__(self, bundle: Bundle, folder: Path, *, workers: int, batch: int) -> None:
        layout = f"{workers} x {CORES // workers} threads, batch {batch}"
        self.name = f"CTranslate2, {bundle.network.decoder_layers} decoder layers, {layout}"
        self._batch, self._tokenizer = batch, bundle.base.tokenizer()
        self._translator = ctranslate2.Translator(
            str(folder / "int8"),
            compute_type="int8",
            inter_threads=workers,
            intra_threads=CORES // workers,
        )

    def __call__(self, requests: Sequence[Sequence[str]]) -> list[str]:
        lines = ["".join(f" {parse_concept(c).text}" for c in sorted(typed)) for typed in requests]
        results = self._translator.translate_batch(
            [encoding.tokens for encoding in self._tokenizer.encode_batch(lines)],
            beam_size=4,
            max_batch_size=self._batch,
            max_decoding_length=32,
            end_token=[".", "!", "?"],
            return_end_token=True,
        )
        return [self._tokenizer.decoder.decode(result.hypotheses[0]).strip() for result in results]

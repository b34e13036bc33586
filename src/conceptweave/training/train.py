"""`conceptweave train`: from sentences to a model bundle."""

import hashlib
import json
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

import torch
from accelerate import Accelerator

from conceptweave import progress, storage
from conceptweave.errors import ConceptweaveError
from conceptweave.inputs import find_paths
from conceptweave.knowledge.selection import Prior, fit_prior
from conceptweave.knowledge.sources import open_graph
from conceptweave.networks.bart import Bart
from conceptweave.networks.bundling import write_bundle
from conceptweave.networks.lora import add_lora
from conceptweave.runtime.base_model import BaseModel, Weights
from conceptweave.runtime.bundle import Bundle, NetworkConfig
from conceptweave.runtime.torch_engine import find_device
from conceptweave.search.vocabulary import Vocabulary
from conceptweave.training.batches import Objective, frequent_pieces
from conceptweave.training.corpus import TrainingSentence
from conceptweave.training.examples import Example, make_examples
from conceptweave.training.loop import optimise, trained_tensors
from conceptweave.training.precision import has_fast_bfloat16

MAX_SENTENCE_WORDS = 80
_RANK = 32
_PRIOR_SAMPLE = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """With a `base`, a new adapter is trained on it; without, the bundle `model` is tuned on."""

    model: str = "default"
    base: str | None = None
    graphs: Sequence[str] = ("embedded",)
    epochs: int = 1
    emphasis: int = 1
    batch_size: int = 48
    learning_rate: float = 3e-4
    seed: int = 0


def _read_config(base: BaseModel) -> NetworkConfig:
    config = json.loads(base.file("config.json").read_bytes())
    is_plain = config.get("activation_function") == "gelu" and not config.get("scale_embedding")
    if config.get("model_type") != "bart" or not is_plain:
        raise ConceptweaveError(f"{base.name} is not a BART model like facebook/bart-base")
    return NetworkConfig(**{field.name: config[field.name] for field in fields(NetworkConfig)})


def _schedule(sentences: Sequence[TrainingSentence], settings: Settings) -> list[Example]:
    """Every example of the run, in order."""
    rng = random.Random(settings.seed)
    examples = [
        pair
        for sentence in progress.track(sentences, "Tagging the sentences", len(sentences))
        for pair in make_examples(sentence, rng, epochs=settings.epochs, emphasis=settings.emphasis)
    ]
    if not examples:
        raise ConceptweaveError("the files hold no sentences to train on")
    return [example for _, example in sorted(examples, key=lambda pair: (pair[0], rng.random()))]


def _build_network(bundle: Bundle, adapter: Weights, dtype: torch.dtype) -> Bart:
    network = Bart(bundle.network, bundle.shortlist)
    network.shared.requires_grad_(False)
    base = {name: torch.from_numpy(array) for name, array in bundle.base.weights().items()}
    missing = network.load_state_dict(base, strict=False).missing_keys
    if lacking := [name for name in missing if name.startswith(("shared", "encoder", "decoder"))]:
        raise ConceptweaveError(f"{bundle.base.name} lacks the tensor {lacking[0]}")
    for stack in (network.encoder, network.decoder):
        add_lora(stack, rank=_RANK, dtype=dtype)
    network.load_state_dict({k: torch.from_numpy(v) for k, v in adapter.items()}, strict=False)
    return network


def _widen(bundle: Bundle, pieces: Sequence[int]) -> tuple[Bundle, Weights]:
    """The bundle and its adapter, with `pieces` added to the end of the shortlist."""
    new = sorted(set(pieces) - set(bundle.shortlist))
    adapter = bundle.adapter()
    adapter["shortlist_bias"].resize(len(bundle.shortlist) + len(new), refcheck=False)
    return replace(bundle, shortlist=bundle.shortlist + new), adapter


def train(
    sentences: Sequence[TrainingSentence], output: Path, settings: Settings, *, device: str = "cpu"
) -> None:
    """Train a bundle into `output`. Run again after an interruption, it goes on where it was."""
    storage.refuse_if_used(output)
    if long := next((s for s in sentences if len(s.text.split()) > MAX_SENTENCE_WORDS), None):
        raise ConceptweaveError(
            f"the line {long.text[:40]!r}... has over {MAX_SENTENCE_WORDS} words; "
            "give one sentence a line"
        )
    chosen = find_device(device)
    in_bfloat16 = has_fast_bfloat16(chosen)
    accelerator = Accelerator(
        cpu=chosen.type == "cpu", mixed_precision="bf16" if in_bfloat16 else "no"
    )
    graphs = [graph for graph in map(open_graph, settings.graphs) if graph]
    start = None if settings.base else Bundle.open(settings.model)
    base = start.base if start else BaseModel(str(settings.base)).pinned()
    config = start.network if start else _read_config(base)
    vocabulary = Vocabulary.from_file(base.file("tokenizer.json"))

    examples = _schedule(sentences, settings)
    shortlist = frequent_pieces((example.text for example in examples), vocabulary)
    if start:
        bundle, adapter = _widen(start, shortlist)
    else:
        sample = examples[:_PRIOR_SAMPLE]
        found = [find_paths(g, e.concepts, held_out=e.lemmas) for g in graphs for e in sample]
        prior = asdict(fit_prior(found))
        bundle = Bundle(folder=output, base=base, network=config, prior=prior, shortlist=shortlist)
        adapter = {}

    torch.manual_seed(settings.seed)
    network = _build_network(bundle, adapter, torch.bfloat16 if in_bfloat16 else torch.float32)
    objective = Objective(
        network=network, vocabulary=vocabulary, graphs=graphs, prior=Prior(**bundle.prior)
    )
    size = settings.batch_size
    checkpoint = output.resolve().with_name(f"{output.resolve().name}.checkpoint")
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    run = (settings, accelerator.num_processes, [(e.concepts, e.text) for e in examples])
    optimise(
        network,
        lambda model, i: objective.loss(model, examples[i * size : (i + 1) * size], seed=i),
        batches=-(-len(examples) // size),
        learning_rate=settings.learning_rate,
        accelerator=accelerator,
        checkpoint=checkpoint,
        run_id=hashlib.sha256(repr(run).encode()).hexdigest(),
    )
    if accelerator.is_main_process:
        with storage.locked(output), storage.staged(output) as draft:
            write_bundle(replace(bundle, folder=draft), trained_tensors(network))
        checkpoint.unlink()

"""From examples to a model bundle."""

import hashlib
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from accelerate import Accelerator

from conceptweave import storage
from conceptweave.errors import ConceptweaveError
from conceptweave.inputs import look_up
from conceptweave.knowledge.method import Method
from conceptweave.knowledge.selection import fit_prior
from conceptweave.knowledge.sources import open_graph
from conceptweave.knowledge.store import Graph
from conceptweave.networks.backbone import Backbone
from conceptweave.networks.build import load_network
from conceptweave.networks.bundling import write_bundle
from conceptweave.networks.lora import add_lora
from conceptweave.runtime.base_model import BaseModel
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.checkpoints import Weights
from conceptweave.runtime.torch_engine import find_device
from conceptweave.search.vocabulary import Vocabulary
from conceptweave.training.batches import Batcher, frequent_pieces
from conceptweave.training.examples import Example
from conceptweave.training.loop import optimise, trained_tensors
from conceptweave.training.losses import sentence_loss, student_loss
from conceptweave.training.precision import has_fast_bfloat16
from conceptweave.training.settings import TrainingSettings
from conceptweave.training.student import LEARNERS, SHORTLIST_SIZE, load_teacher, shrink

MAX_SENTENCE_WORDS = 80
_PRIOR_SAMPLE = 2000
_USUAL_SHORTLIST = 4096


def _starting_point(
    examples: Sequence[Example], graphs: Sequence[Graph], output: Path, settings: TrainingSettings
) -> tuple[Bundle, Weights]:
    """The bundle to be written, and the adapter that it starts from."""
    start = None if settings.base else Bundle.open(settings.model)
    base = start.base if start else BaseModel(str(settings.base)).pinned()
    method = settings.method or (start.method if start else Method())
    if start and not settings.method:
        prior = start.prior
    else:
        sample = examples[:_PRIOR_SAMPLE]
        found = (
            look_up(g, e.request.concepts, method, held_out=e.lemmas)
            for g in graphs
            for e in sample
        )
        prior = fit_prior([knowledge.paths for knowledge in found])
    texts = (example.text for example in examples)
    size = settings.shortlist_size or (SHORTLIST_SIZE if settings.student_layers else None)
    pieces = frequent_pieces(texts, Vocabulary(base.tokenizer()), size or _USUAL_SHORTLIST)
    inherited = start.shortlist if start and not size else []
    shortlist = list(dict.fromkeys([*inherited, *pieces]))
    adapter = start.adapter() | {"shortlist_bias": start.biases_for(shortlist)} if start else {}
    config = start.network if start else base.config()
    config = replace(config, has_agenda=config.architecture == "bart")
    if settings.student_layers:
        config, adapter = shrink(config, adapter, settings.student_layers)
    return Bundle(
        folder=output, base=base, network=config, method=method, prior=prior, shortlist=shortlist
    ), adapter


def _trainable(
    bundle: Bundle, adapter: Weights, settings: TrainingSettings, dtype: torch.dtype
) -> Backbone:
    torch.manual_seed(settings.seed)
    network = load_network(bundle, bundle.base_weights())
    if any(name.endswith("lora_up") for name in adapter) if adapter else settings.rank:
        add_lora(network, adapter, rank=settings.rank, dtype=dtype)
    network.load_state_dict({k: torch.from_numpy(v) for k, v in adapter.items()}, strict=False)
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = settings.dropout
    if settings.student_layers:
        for name, parameter in network.named_parameters():
            parameter.requires_grad &= name.startswith(LEARNERS)
    return network


def train(
    examples: Sequence[Example], output: Path, settings: TrainingSettings, *, device: str = "cpu"
) -> None:
    """Train on `examples`, in their order. Run again after an interruption, it goes on."""
    storage.refuse_if_used(output)
    if not examples:
        raise ConceptweaveError("there are no sentences to train on")
    texts = (text for example in examples for text in (example.text, example.rejected))
    if long := next((text for text in texts if len(text.split()) > MAX_SENTENCE_WORDS), None):
        raise ConceptweaveError(
            f"the line {long[:40]!r}... has over {MAX_SENTENCE_WORDS} words; "
            "give one sentence a line"
        )
    chosen = find_device(device)
    if chosen.type == "cuda" and ":" in device:
        torch.cuda.set_device(chosen)  # accelerate takes the current one
    in_bfloat16 = has_fast_bfloat16(chosen)
    accelerator = Accelerator(
        cpu=chosen.type == "cpu", mixed_precision="bf16" if in_bfloat16 else "no"
    )
    graphs = [graph for graph in map(open_graph, settings.graphs) if graph]
    bundle, adapter = _starting_point(examples, graphs, output, settings)
    dtype = torch.bfloat16 if in_bfloat16 else torch.float32
    network = _trainable(bundle, adapter, settings, dtype)
    start = {name: tensor.clone() for name, tensor in trained_tensors(network).items()}
    loss = sentence_loss
    if settings.student_layers:
        teacher = load_teacher(Bundle.open(settings.model), bundle.shortlist, dtype)
        loss = partial(student_loss, teacher.to(accelerator.device))
    batcher = Batcher(
        bundle=bundle,
        vocabulary=Vocabulary(bundle.base.tokenizer()),
        graphs=graphs,
        graphless_share=settings.graphless_share,
        device=accelerator.device,
    )
    size = settings.batch_size

    def loss_of(model: torch.nn.Module, number: int) -> torch.Tensor:
        torch.manual_seed(number)  # for dropout
        return loss(model, *batcher(examples[number * size : (number + 1) * size], seed=number))

    checkpoint = output.resolve().with_name(f"{output.resolve().name}.checkpoint")
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    run = (
        settings,
        accelerator.num_processes,
        [(e.request, e.text, e.style, e.rejected) for e in examples],
    )
    with storage.locked(output, wait=False) if accelerator.is_main_process else nullcontext():
        optimise(
            network,
            loss_of,
            batches=-(-len(examples) // size),
            learning_rate=settings.learning_rate,
            accelerator=accelerator,
            checkpoint=checkpoint,
            run_id=hashlib.sha256(repr(run).encode()).hexdigest(),
        )
        if accelerator.is_main_process:
            with storage.staged(output) as draft:
                blended = {
                    name: tensor.cpu().lerp(start[name], settings.blend)
                    for name, tensor in trained_tensors(network).items()
                }
                untouched = {name: torch.from_numpy(array) for name, array in adapter.items()}
                write_bundle(replace(bundle, folder=draft), untouched | blended)
            checkpoint.unlink()

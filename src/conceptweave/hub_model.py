"""Any causal or encoder-decoder model of transformers, under our search."""

import inspect
import os
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer

from conceptweave.errors import ConceptweaveError
from conceptweave.inputs import Knowledge
from conceptweave.knowledge.store import Graph
from conceptweave.language.concepts import Concept
from conceptweave.request import Request
from conceptweave.runtime.source import Source
from conceptweave.runtime.torch_engine import find_device
from conceptweave.search.vocabulary import Vocabulary

_PROMPT = "Write one short sentence{topic} that uses all of these words: {concepts}."
_CUE = "Sentence:"  # so that a causal model's first word follows a space, as all later ones do


def load(name: str, device: str) -> tuple[Any, Any]:
    """A model and its tokenizer, with no remote code and no pickles."""
    # Or transformers asks a public service to convert a pickle, in a pull request to its owner.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    safe: dict[str, Any] = {"trust_remote_code": False}
    try:
        is_pair = transformers.AutoConfig.from_pretrained(name, **safe).is_encoder_decoder
        kind: Any = (
            transformers.AutoModelForSeq2SeqLM if is_pair else transformers.AutoModelForCausalLM
        )
        model = kind.from_pretrained(name, use_safetensors=True, dtype=torch.float32, **safe)
        return model.to(find_device(device)), transformers.AutoTokenizer.from_pretrained(
            name, **safe
        )
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise ConceptweaveError(
            f"{name!r} is not a model bundle, and transformers cannot load it: {cause}"
        ) from error


class HubSteps:
    """The step protocol, for prompts of one length."""

    def __init__(self, model: Any, shortlist: tuple[int, ...], sources: Sequence[Source]) -> None:
        self.shortlist, self.extras = shortlist, [()] * len(sources)
        self._model, self._cache = model, None
        self._prompts = torch.tensor([source.pieces for source in sources], device=model.device)
        self._encoded: Any = None
        takes = inspect.signature(model.forward).parameters
        self._cache_name = "cache" if "cache" in takes else "past_key_values"
        self._options = {"use_cache": True} | {k: 1 for k in ["logits_to_keep"] if k in takes}

    def attention(self, request: int) -> list[float]:
        return []

    def _feed(self, pieces: torch.Tensor) -> NDArray[np.float32]:
        inputs: dict[str, Any] = {"input_ids": pieces}
        if self._encoded is not None:
            inputs = {"decoder_input_ids": pieces, "encoder_outputs": self._encoded}
        output = self._model(**inputs, **{self._cache_name: self._cache}, **self._options)
        self._cache = output.get(self._cache_name)
        if not hasattr(self._cache, "reorder_cache"):
            raise ConceptweaveError(
                f"a {self._model.config.model_type} model keeps no cache that a search can use"
            )
        return output.logits[:, -1, : len(self.shortlist)].float().log_softmax(-1).cpu().numpy()

    @torch.inference_mode()
    def start(self) -> NDArray[np.float32]:
        if not self._model.config.is_encoder_decoder:
            return self._feed(self._prompts)
        self._encoded = self._model.get_encoder()(input_ids=self._prompts)
        config = self._model.generation_config
        starts = (config.decoder_start_token_id, config.bos_token_id)
        first = [piece for piece in starts if piece is not None][:1]
        first += [] if config.forced_bos_token_id is None else [config.forced_bos_token_id]
        return self._feed(self._prompts.new_tensor([first] * len(self._prompts)))

    @torch.inference_mode()
    def step(
        self, parents: Sequence[int], pieces: Sequence[int], met: Sequence[int]
    ) -> NDArray[np.float32]:
        rows = self._prompts.new_tensor(parents)
        self._cache.reorder_cache(rows)  # type: ignore[attr-defined]
        if self._encoded is not None:
            self._encoded.last_hidden_state = self._encoded.last_hidden_state[rows]
        return self._feed(self._prompts.new_tensor(pieces)[:, None])


class HubModel:
    """It reads a prompt, in which `{concepts}` and any `{topic}` are filled in, and no paths."""

    workers = 1

    def __init__(self, model: Any, tokenizer: Any, prompt: str | None) -> None:
        if prompt is not None and "{concepts}" not in prompt:
            raise ConceptweaveError("the prompt must hold {concepts}, where the concepts go")
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise ConceptweaveError("the tokenizer must be one of the tokenizers library")
        self._model, self._tokenizer, self._prompt = model.eval(), tokenizer, prompt
        self.vocabulary = Vocabulary(Tokenizer.from_str(tokenizer.backend_tokenizer.to_str()))
        size = min(len(tokenizer), model.get_output_embeddings().weight.shape[0])
        self._shortlist = tuple(range(size))

    def identity(self) -> str:
        model = self._model
        weights = sum(float(tensor.sum()) for tensor in model.state_dict().values())
        return repr((model.name_or_path, weights, str(model.device), self._prompt))

    def knowledge(
        self, graph: Graph | None, concepts: Sequence[Concept], *, direct_only: bool
    ) -> Knowledge:
        return Knowledge([], [])

    def source(self, request: Request, knowledge: Knowledge, wanted: set[int]) -> Source:
        topic = request.topic if self._prompt or not request.topic else f" about {request.topic}"
        concepts = ", ".join(concept.text for concept in request.concepts)
        text = (self._prompt or _PROMPT).replace("{topic}", topic).replace("{concepts}", concepts)
        is_chat = not self._prompt and self._tokenizer.chat_template
        if is_chat:
            turns = [{"role": "user", "content": text}]
            text = self._tokenizer.apply_chat_template(
                turns, tokenize=False, add_generation_prompt=True
            )
        if not (self._prompt or self._model.config.is_encoder_decoder):
            text += _CUE if is_chat else f"\n{_CUE}"
        pieces = self._tokenizer(text, add_special_tokens=not is_chat)["input_ids"]
        return Source(pieces=tuple(pieces), roles=(), paths=())

    def batch_key(self, source: Source, beam: int) -> Hashable:
        """On the CPU each runs alone, since PyTorch's rounding depends on the size of a batch."""
        return object() if self._model.device.type == "cpu" else len(source.pieces)

    def steps(self, sources: Sequence[Source], beam: int, *, shared: bool) -> HubSteps:
        return HubSteps(self._model, self._shortlist, sources)

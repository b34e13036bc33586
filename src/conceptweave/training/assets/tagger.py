"""Trains the tagger on the parser's labels, and measures how often the two agree."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor

from conceptweave import progress
from conceptweave.language.lexicon import shipped_lexicon
from conceptweave.language.tagger import LABELS, Features, Tagger
from conceptweave.language.words import Word, split_words
from conceptweave.networks.export import export_graph
from conceptweave.networks.tagger import TaggerNetwork
from conceptweave.runtime.base_model import BaseModel
from conceptweave.search.vocabulary import Vocabulary
from conceptweave.training.assets.augment import variants
from conceptweave.training.assets.parsing import Parse
from conceptweave.training.precision import has_fast_bfloat16

_BATCH = 64
_WORD_WIDTH = 96
_FINITE = frozenset({"VBZ", "VBP", "VBD", "MD"})


def label_of(word: Word, parsed: Parse) -> str:
    """The parser splits "well-known" and "can't"; such a word takes its head token's label."""
    inside = [i for i, token in enumerate(parsed.tokens) if word.start <= token.start < word.end]
    if not inside:
        return "X"
    tokens = (parsed.tokens[i] for i in inside)
    token = next((t for t in tokens if t.head not in inside or t.dep == "ROOT"), None)
    token = token or parsed.tokens[inside[0]]
    if "-" in word.text[1:] and token.dep == "amod":
        return "ADJ"
    if token.pos in ("VERB", "AUX"):
        verb = parsed.tokens[token.head] if token.dep in ("aux", "auxpass") else token
        return "MAIN" if token.fine in _FINITE and verb.dep == "ROOT" else "VERB"
    if token.dep == "prt":
        return "PARTICLE"
    return token.pos if token.pos in LABELS else "X"


def _starting_vectors(seen: Counter[str], base: BaseModel) -> tuple[list[str], Tensor]:
    """The known words, with the main components of the base model's vectors for them."""
    vocabulary = Vocabulary(base.tokenizer())
    table = base.weights()["shared.weight"]
    whole = (vocabulary.text(piece).removeprefix(" ") for piece in range(len(table)))
    words = {word for word in whole if shipped_lexicon().readings(word)}
    known = sorted(words | {word for word, count in seen.items() if count >= 2})
    vectors = np.stack([table[list(vocabulary.encode(word))].mean(0) for word in known])
    vectors -= vectors.mean(0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -_WORD_WIDTH:]
    return known, torch.tensor(np.vstack([0 * vectors[:1], vectors / vectors.std()]))


def _batches(by_length: dict[int, Tensor]) -> list[Tensor]:
    """Sentences of one length go together, so nothing is padded."""
    shuffled = (rows[:, torch.randperm(rows.shape[1])] for rows in by_length.values())
    batches = [batch for rows in shuffled for batch in rows.split(_BATCH, dim=1)]
    return [batches[i] for i in torch.randperm(len(batches))]


def train_tagger(parses: Sequence[Parse], base: BaseModel, output: Path, *, epochs: int) -> None:
    torch.manual_seed(0)
    sentences = [
        [(w.text, label_of(w, parsed)) for w in split_words(parsed.text)] for parsed in parses
    ]
    seen = Counter(word.lower() for sentence in sentences for word, _ in sentence)
    known, vectors = _starting_vectors(seen, base)
    endings = sorted(ending for ending, n in Counter(w[-3:] for w in known).items() if n >= 3)
    names = sorted({w for s in sentences for w, label in s if label == "PROPN" and w.istitle()})
    features, label_ids = Features(known, endings), list(LABELS)
    grouped = defaultdict(list)
    for sentence in [*sentences, *variants(sentences, names, known)]:
        labels = [label_ids.index(label) for _, label in sentence]
        grouped[len(sentence)].append(np.column_stack([features([w for w, _ in sentence]), labels]))
    by_length = {n: torch.tensor(np.stack(rows, axis=1)) for n, rows in grouped.items()}

    network = TaggerNetwork(word_vectors=vectors, endings=len(endings) + 1)
    batches = [batch for _ in range(epochs) for batch in _batches(by_length)]
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, total_steps=len(batches), pct_start=0.05, cycle_momentum=False
    )
    for batch in progress.track(batches, "Training the tagger", len(batches)):
        inputs = batch[..., :4].clone()
        inputs[..., 0] *= torch.rand(inputs.shape[:2]) > 0.07  # hidden words teach it context
        with torch.autocast("cpu", enabled=has_fast_bfloat16(torch.device("cpu"))):
            logits = network.logits(inputs).flatten(0, 1)
            loss = torch.nn.functional.cross_entropy(logits, batch[..., 4].flatten())
        torch.autograd.backward(loss * batch.shape[1] / _BATCH)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()

    network.words.half()
    example = {"features": torch.zeros(5, 1, 4, dtype=torch.long)}
    graph = export_graph(network, "forward", example, outputs=1, weightless=False)
    onnx.helper.set_model_props(graph, {"words": json.dumps(known), "endings": json.dumps(endings)})
    onnx.save(graph, output)


def is_held_out(text: str) -> bool:
    """One sentence in fifty, whatever else is in the corpus."""
    return random.Random(text).random() < 0.02


def agreement(tagger: Tagger, parses: Sequence[Parse]) -> dict[str, float]:
    """Percent agreement on all words, and on those that the lexicon has as noun and as verb."""
    agreed, ambiguous = [], []
    for parsed in parses:
        tagged = tagger.tag(parsed.text)
        for word, tag in zip(tagged.words, tagged.tags, strict=True):
            wanted = LABELS[label_of(word, parsed)]
            readings = {entry.pos for entry in shipped_lexicon().readings(word.text.lower())}
            agreed.append(tag == wanted)
            if readings >= {"N", "V"}:
                ambiguous.append(tag == wanted)
    return {
        "words": len(agreed),
        "agreement": round(100 * float(np.mean(agreed)), 2),
        "noun_or_verb_words": len(ambiguous),
        "noun_or_verb_agreement": round(100 * float(np.mean(ambiguous)), 2),
    }

"""Labels from spaCy's `en_core_web_trf`, which the tagger, lexicon and graph are built from."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from conceptweave.progress import track
from conceptweave.training.precision import has_fast_bfloat16

if TYPE_CHECKING:
    from spacy.language import Language

PARSER = "en_core_web_trf"
TAGS = {"NOUN": "N", "PROPN": "N", "VERB": "V", "AUX": "V", "ADJ": "ADJ", "ADV": "ADV"}
_CHUNK = 2048


@dataclass(frozen=True, slots=True)
class Token:
    """One parsed word. `pos` is a Universal tag, `fine` a Penn tag, `head` a token index."""

    text: str
    start: int
    lemma: str
    pos: str
    fine: str
    dep: str
    head: int


@dataclass(frozen=True, slots=True)
class Parse:
    text: str
    tokens: tuple[Token, ...]


def _load_parser() -> "Language":
    import spacy

    parser = spacy.load(PARSER, exclude=["ner"])
    if has_fast_bfloat16(torch.device("cpu")):  # twice as fast; one tag in a thousand changes
        transformer: Any = parser.get_pipe("transformer")
        shims = [shim for node in transformer.model.walk() for shim in node.shims]
        for module in (m for shim in shims for m in shim._model.modules()):
            if isinstance(module, torch.nn.Linear):
                module.to(torch.bfloat16)
                module.register_forward_pre_hook(lambda _, inputs: (inputs[0].bfloat16(),))
                module.register_forward_hook(lambda _, inputs, output: output.float())
    return parser


def _read(cache: Path) -> Iterator[Parse]:
    with cache.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            yield Parse(row["text"], tuple(Token(**token) for token in row["tokens"]))


def parse(texts: Sequence[str], cache: Path) -> list[Parse]:
    """Parse `texts`, reusing and extending the JSON Lines file `cache`."""
    cache.touch()
    known = {parsed.text: parsed for parsed in _read(cache)}
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    if missing:
        parser = _load_parser()
        starts = range(0, len(missing), _CHUNK)
        for start in track(starts, "Parsing", len(starts)):
            chunk = sorted(missing[start : start + _CHUNK], key=len)
            for doc in parser.pipe(chunk, batch_size=128):
                tokens = (
                    Token(t.text, t.idx, t.lemma_, t.pos_, t.tag_, t.dep_, t.head.i) for t in doc
                )
                known[doc.text] = Parse(doc.text, tuple(tokens))
            with cache.open("a", encoding="utf-8") as out:
                out.write("".join(json.dumps(asdict(known[text])) + "\n" for text in chunk))
    return [known[text] for text in texts]

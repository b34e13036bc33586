"""Rebuilds the lexicon, the word lists, the embedded graph and the tagger, in that order."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from conceptweave.language.lexicon import write_lexicon
from conceptweave.language.tagger import Tagger
from conceptweave.runtime.base_model import BaseModel
from conceptweave.storage import ASSETS
from conceptweave.training.assets.graph import build_graph, count_edges
from conceptweave.training.assets.lexicon import build_lexicon
from conceptweave.training.assets.parsing import Parse
from conceptweave.training.assets.tagger import agreement, is_held_out, train_tagger
from conceptweave.training.assets.word_lists import write_word_lists

_TAGGER_EPOCHS = 3


def rebuild(
    parses: Sequence[Parse], corpus: Sequence[Parse], wordnet_folder: Path
) -> dict[str, float]:
    """Replace the package's own assets. Returns the tagger's agreement on held-out sentences.

    The `corpus` adds to the graph, and gives the common words.
    """
    write_lexicon(build_lexicon(parses, wordnet_folder), ASSETS / "lexicon.tsv.gz")
    write_word_lists((parsed.text for parsed in corpus), wordnet_folder)
    shutil.rmtree(ASSETS / "graph", ignore_errors=True)
    (ASSETS / "graph").mkdir()
    build_graph(count_edges(parses) + count_edges(corpus), ASSETS / "graph")
    tagger = ASSETS / "tagger.onnx"
    taught = [parsed for parsed in parses if not is_held_out(parsed.text)]
    train_tagger(taught, BaseModel("facebook/bart-base"), tagger, epochs=_TAGGER_EPOCHS)
    return agreement(Tagger(tagger), [parsed for parsed in parses if is_held_out(parsed.text)])

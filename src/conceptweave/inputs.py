"""From concepts to what the network reads. Training and generation both come through here."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from conceptweave.knowledge.expansion import expand
from conceptweave.knowledge.extraction import extract_paths
from conceptweave.knowledge.method import Method
from conceptweave.knowledge.neighbours import EXCLUDED_RELATIONS, Neighbours, Term
from conceptweave.knowledge.paths import Path
from conceptweave.knowledge.selection import Prior, select
from conceptweave.knowledge.store import Graph
from conceptweave.language.concepts import TAGS, Concept
from conceptweave.language.forms import lemma_of
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.source import END_ROLE, FIRST_CONCEPT_ROLE, PATH_PIECES, Source, Style
from conceptweave.search.vocabulary import Vocabulary

_SOURCE_PIECES = 64  # words that follow the concepts are left out past this length


class Knowledge(NamedTuple):
    paths: list[Path]
    expansion: list[str]


def find_node(graph: Graph, concept: Concept) -> int | None:
    """The concept's lemma, or else the concept as typed."""
    spellings = (lemma_of(concept), concept.text.lower().replace("-", " "))
    return next((node for node in map(graph.find, spellings) if node is not None), None)


def look_up(
    graph: Graph | None,
    concepts: Sequence[Concept],
    method: Method,
    *,
    held_out: Iterable[str] = (),
) -> Knowledge:
    """All that `method` finds, before selection. `held_out` are a training sentence's lemmas."""
    if graph is None:
        return Knowledge([], [])
    neighbours = Neighbours(
        graph,
        excluded=EXCLUDED_RELATIONS if method.is_filtered else (),
        held_out={node for node in map(graph.find, held_out) if node is not None},
    )
    known = ((find_node(graph, c), c.pos if method.is_filtered else "") for c in concepts)
    terms = sorted({Term(node, pos) for node, pos in known if node is not None})
    paths = extract_paths(neighbours, terms) if method.paths != "none" else []
    words = expand(neighbours, terms, len(set(concepts))) if method.expansion else []
    return Knowledge(paths, words[: method.expansion_cap])


def choose(
    found: Knowledge, concepts: Sequence[Concept], method: Method, prior: Prior
) -> Knowledge:
    """The concepts seed the selection, so the same request always gets the same paths."""
    seed = "#".join(sorted(map(str, concepts)))
    return found._replace(paths=select(found.paths, method.selection, prior, seed))


def make_source(
    concepts: Sequence[Concept],
    knowledge: Knowledge,
    vocabulary: Vocabulary,
    bundle: Bundle,
    style: Style = Style.SENTENCE,
) -> Source:
    """Whatever follows the concepts has the closing piece's role, so injection passes over it."""
    pieces, roles = [bundle.network.bos_token_id], [style.value]
    for concept in concepts:
        spelled = vocabulary.encode(concept.text)
        first = FIRST_CONCEPT_ROLE + 2 * (*TAGS, "").index(concept.pos)
        pieces += spelled
        roles += [first + (i > 0) for i in range(len(spelled))]
    phrases = [path.verbalise() for path in knowledge.paths]
    is_attended = bundle.method.paths == "attention"
    for text in knowledge.expansion + ([] if is_attended else [f"; {p}" for p in phrases]):
        if len(pieces) + len(spelled := vocabulary.encode(text)) < _SOURCE_PIECES:
            pieces += spelled
    pieces.append(bundle.network.eos_token_id)
    return Source(
        pieces=tuple(pieces),
        roles=(*roles, *[END_ROLE] * (len(pieces) - len(roles))),
        paths=tuple(vocabulary.encode(phrase)[:PATH_PIECES] for phrase in phrases if is_attended),
    )

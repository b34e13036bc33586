"""From concepts to what the network reads. Training and generation both come through here."""

from collections.abc import Iterable, Sequence

from conceptweave.knowledge.extraction import Term, extract_paths
from conceptweave.knowledge.paths import Path
from conceptweave.knowledge.selection import Prior
from conceptweave.knowledge.store import Graph
from conceptweave.language.concepts import TAGS, Concept
from conceptweave.language.forms import lemma_of
from conceptweave.runtime.bundle import NetworkConfig
from conceptweave.runtime.source import END_ROLE, FIRST_CONCEPT_ROLE, PATH_PIECES, Source, Style
from conceptweave.search.vocabulary import Vocabulary


def find_terms(graph: Graph, concepts: Iterable[Concept]) -> list[Term]:
    """The concepts that the graph knows, by their lemmas or else as typed."""
    terms = set()
    for concept in concepts:
        spellings = (lemma_of(concept), concept.text.lower().replace("-", " "))
        nodes = (node for node in map(graph.find, spellings) if node is not None)
        if (node := next(nodes, None)) is not None:
            terms.add(Term(node, concept.pos))
    return sorted(terms)


def find_paths(
    graph: Graph | None, concepts: Iterable[Concept], *, held_out: Iterable[str] = ()
) -> list[Path]:
    """All the concepts' multi-hop paths. `held_out` are the lemmas of a training sentence."""
    if graph is None:
        return []
    own = {node for node in map(graph.find, held_out) if node is not None}
    return extract_paths(graph, find_terms(graph, concepts), own)


def select_paths(paths: Sequence[Path], concepts: Iterable[Concept], prior: Prior) -> list[Path]:
    """The concepts seed the selection, so the same request always gets the same paths."""
    return prior.select(paths, seed="#".join(sorted(map(str, concepts))))


def make_source(
    concepts: Sequence[Concept],
    paths: Sequence[Path],
    vocabulary: Vocabulary,
    config: NetworkConfig,
    style: Style = Style.SENTENCE,
) -> Source:
    pieces, roles = [config.bos_token_id], [style.value]
    for concept in concepts:
        spelled = vocabulary.encode(concept.text)
        first = FIRST_CONCEPT_ROLE + 2 * (*TAGS, "").index(concept.pos)
        pieces += spelled
        roles += [first] + [first + 1] * (len(spelled) - 1)
    return Source(
        pieces=(*pieces, config.eos_token_id),
        roles=(*roles, END_ROLE),
        paths=tuple(vocabulary.encode(path.verbalise())[:PATH_PIECES] for path in paths),
    )

"""From concepts to what the network reads. Training and generation both come through here."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from conceptweave.knowledge.agents import likelier_agents
from conceptweave.knowledge.expansion import expand
from conceptweave.knowledge.extraction import extract_paths
from conceptweave.knowledge.method import Method
from conceptweave.knowledge.neighbours import EXCLUDED_RELATIONS, Neighbours, Term
from conceptweave.knowledge.paths import Path
from conceptweave.knowledge.selection import Prior, select
from conceptweave.knowledge.steering import suggestions
from conceptweave.knowledge.store import Graph
from conceptweave.language.concepts import MAX_CHARACTERS, TAGS, Concept
from conceptweave.language.deeds import deeds
from conceptweave.language.forms import lemma_of
from conceptweave.language.tagger import Tagged
from conceptweave.language.word_lists import is_person
from conceptweave.language.words import capitalise
from conceptweave.request import Request
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.source import (
    CLOSING_ROLES,
    CONCEPT_ROLES,
    END_ROLE,
    PATH_PIECES,
    TOPIC_ROLE,
    Source,
    Style,
)
from conceptweave.search.vocabulary import Vocabulary

_SOURCE_PIECES = 64  # words that follow the concepts are left out past this length


class Knowledge(NamedTuple):
    paths: list[Path]
    expansion: list[str]


def find_node(graph: Graph, concept: Concept) -> int | None:
    """The concept's lemma, or else the concept as typed. A user's graph may have capitals."""
    lemma = lemma_of(concept)
    spellings = (lemma, concept.text.lower().replace("-", " "), concept.text, capitalise(lemma))
    return next((node for node in map(graph.find, spellings) if node is not None), None)


def _view(
    graph: Graph, concepts: Sequence[Concept], method: Method, held_out: Iterable[str] = ()
) -> tuple[Neighbours, list[Term]]:
    neighbours = Neighbours(
        graph,
        excluded=EXCLUDED_RELATIONS if method.is_filtered else (),
        held_out={node for node in map(graph.find, held_out) if node is not None},
    )
    known = ((find_node(graph, c), c.pos if method.is_filtered else "") for c in concepts)
    return neighbours, sorted({Term(node, pos) for node, pos in known if node is not None})


def look_up(
    graph: Graph | None,
    concepts: Sequence[Concept],
    method: Method,
    *,
    held_out: Iterable[str] = (),
    direct_only: bool = False,
) -> Knowledge:
    """All that `method` finds, before selection. `held_out` are a training sentence's lemmas."""
    if graph is None:
        return Knowledge([], [])
    neighbours, terms = _view(graph, concepts, method, held_out)
    paths = (
        extract_paths(neighbours, terms, direct_only=direct_only) if method.paths != "none" else []
    )
    words = expand(neighbours, terms, len(set(concepts))) if method.expansion else []
    return Knowledge(paths, words[: method.expansion_cap])


def steer(graph: Graph | None, request: Request) -> Path | None:
    """A hop of a user's own graph, to a word that the sentence should have if it can."""
    if not (graph and graph.steers):
        return None
    hops = suggestions(*_view(graph, request.concepts, Method()))
    fitting = (
        h for h in hops if h.nodes[1].isprintable() and len(h.nodes[1].encode()) <= MAX_CHARACTERS
    )
    return next((hop for hop in fitting if not request.finds_avoided(hop.nodes[1])), None)


def better_agents(graph: Graph | None, request: Request, sentence: Tagged) -> Iterator[Path]:
    """Hops to people, if the sentence has a thing do a concept that the graph leaves to people.

    A model that must use "dog" and "throw" is apt to let the dog throw, which needs no new word.
    """
    if not graph:
        return
    heads = (Concept(c.text.split()[0], "V") for c in request.concepts if c.pos in ("V", ""))
    verbs = set(map(lemma_of, heads))
    for doer, verb in deeds(sentence):
        if verb in verbs:
            hops = likelier_agents(graph, doer, verb, is_person)
            yield from (hop for hop in hops if not request.finds_avoided(hop.nodes[1]))


def choose(
    found: Knowledge, concepts: Sequence[Concept], method: Method, prior: Prior
) -> Knowledge:
    """The concepts seed the selection, so the same request always gets the same paths."""
    seed = "#".join(sorted(map(str, concepts)))
    return found._replace(paths=select(found.paths, method.selection, prior, seed))


def knowledge_for(
    bundle: Bundle,
    graph: Graph | None,
    concepts: Sequence[Concept],
    *,
    held_out: Iterable[str] = (),
    direct_only: bool = False,
) -> Knowledge:
    """What `bundle`'s model is given."""
    found = look_up(graph, concepts, bundle.method, held_out=held_out, direct_only=direct_only)
    return choose(found, concepts, bundle.method, bundle.prior)


def make_source(
    request: Request,
    knowledge: Knowledge,
    vocabulary: Vocabulary,
    bundle: Bundle,
    style: Style = Style.SENTENCE,
) -> Source:
    """The concepts, then the topic, then any knowledge that is concatenated."""
    pieces, roles = [bundle.network.bos_token_id], [style.value]
    for concept in request.concepts:
        spelled = vocabulary.encode(concept.text)
        first = CONCEPT_ROLES[2 * (*TAGS, "").index(concept.pos)]
        pieces += spelled
        roles += [first + (i > 0) for i in range(len(spelled))]
    if request.topic:
        pieces += vocabulary.encode(request.topic)
        roles += [TOPIC_ROLE] * (len(pieces) - len(roles))
    phrases = [path.verbalise() for path in knowledge.paths]
    is_attended = bundle.method.paths == "attention"
    for text in knowledge.expansion + ([] if is_attended else [f"; {p}" for p in phrases]):
        if len(pieces) + len(spelled := vocabulary.encode(text)) < _SOURCE_PIECES:
            pieces += spelled
    roles += [END_ROLE] * (len(pieces) - len(roles))
    return Source(
        pieces=(*pieces, bundle.network.eos_token_id),
        roles=(*roles, CLOSING_ROLES[request.ordered, request.exact]),
        paths=tuple(vocabulary.encode(phrase)[:PATH_PIECES] for phrase in phrases if is_attended),
    )

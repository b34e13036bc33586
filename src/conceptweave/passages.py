"""Too many concepts for one sentence make a few short ones, which are then joined."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from conceptweave.inputs import find_node
from conceptweave.knowledge.store import Graph
from conceptweave.language.concepts import Concept
from conceptweave.language.words import count_words
from conceptweave.request import Request
from conceptweave.result import Cloze, Result, Sentence, Span

_MOST_IN_ONE = 8
_GROUP_SIZE = 4


def _company(graph: Graph | None, concept: Concept) -> dict[int, float]:
    """A unit vector over the concept and its neighbours, in which hubs count for little."""
    if graph is None or (node := find_node(graph, concept)) is None:
        return {}
    edges = graph.edges(node)
    weights = np.log1p(np.maximum(edges.weight, 0)) / np.log(2 + graph.degrees(edges.neighbour))
    vector = dict(zip(edges.neighbour.tolist(), weights.tolist(), strict=True))
    vector[node] = 2 * max(vector.values(), default=1)
    length = math.hypot(*vector.values()) or 1
    return {key: value / length for key, value in vector.items()}


def _groups(
    concepts: Sequence[Concept], sizes: list[int], graph: Graph | None
) -> list[list[Concept]]:
    """Swap concepts between groups while that puts related ones together and spreads the verbs."""
    company = [_company(graph, concept) for concept in concepts]
    affinity = np.array(
        [[sum(a[k] * b[k] for k in a.keys() & b.keys()) for b in company] for a in company], float
    )
    is_verb = np.array([concept.pos == "V" for concept in concepts])
    affinity -= 0.3 * np.outer(is_verb, is_verb)
    np.fill_diagonal(affinity, 0)
    group = np.repeat(np.arange(len(sizes)), sizes)
    while True:
        pull = affinity @ (group[:, None] == group)  # of concept i, towards concept j's group
        gain = pull - pull.diagonal()[:, None] - affinity
        gain = (gain + gain.T) * (group[:, None] != group)
        if not gain.max() > 1e-6:
            return [
                [concepts[i] for i in np.flatnonzero(group == g).tolist()]
                for g in range(len(sizes))
            ]
        pair = list(np.unravel_index(gain.argmax(), gain.shape))
        group[pair] = group[pair[::-1]]


def split_request(request: Request, graph: Graph | None) -> list[Request]:
    """One request for each sentence. They share out the words that `max_words` has to spare."""
    concepts = request.concepts
    if len(concepts) <= _MOST_IN_ONE:
        return [request]
    count = math.ceil(len(concepts) / _GROUP_SIZE)
    sizes = [len(concepts[i::count]) for i in range(count)]
    if request.ordered:
        groups = [
            list(concepts[end - size : end])
            for size, end in zip(sizes, accumulate(sizes), strict=True)
        ]
    else:
        groups = _groups(sorted(concepts, key=str), sizes, graph)
    needs = [sum(count_words(concept.text) for concept in group) for group in groups]
    spare = (request.max_words or 0) - sum(needs)
    return [
        replace(
            request,
            concepts=tuple(group),
            max_words=request.max_words and need + (spare + count - 1 - i) // count,
        )
        for i, (group, need) in enumerate(zip(groups, needs, strict=True))
    ]


def _joined(parts: Sequence[Sentence], concepts: Sequence[str]) -> Sentence:
    text = " ".join(part.text for part in parts)
    offsets = accumulate((len(part.text) + 1 for part in parts), initial=0)
    spans = [
        Span(span.concept, span.start + offset, span.end + offset)
        for part, offset in zip(parts, offsets, strict=False)
        for span in part.spans
    ]
    return Sentence(
        text,
        round(sum(part.score for part in parts) / len(parts), 4),
        tuple(sorted(spans, key=lambda span: concepts.index(span.concept))),
        tuple(concept for part in parts for concept in part.missing),
        parts[0].cloze and Cloze.of(text, spans),
    )


def join_results(request: Request, results: Sequence[Result]) -> Result:
    if len(results) == 1:
        return results[0]
    concepts = tuple(map(str, request.concepts))
    alternatives = zip(*(result.sentences for result in results), strict=False)
    error = next((result.error for result in results if result.error), None)
    attempts = (r.sentences[0].text if r.sentences else r.closest or "" for r in results)
    shares = [share for r in results for share in r.attention or [0.0] * len(r.paths)]
    total = sum(shares)
    return Result(
        concepts=concepts,
        sentences=tuple(_joined(parts, concepts) for parts in alternatives),
        paths=tuple(path for result in results for path in result.paths),
        attention=tuple(round(share / total, 3) for share in shares) if total else (),
        error=error,
        closest=error and " ".join(attempts),
    )

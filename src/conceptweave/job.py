"""A request on its way through the searches that it needs."""

from dataclasses import replace
from itertools import chain

from conceptweave.inputs import choose, look_up, make_source
from conceptweave.knowledge.store import Graph
from conceptweave.request import Request
from conceptweave.result import Result, Sentence, Span
from conceptweave.runtime.bundle import Bundle
from conceptweave.runtime.source import Source
from conceptweave.search.constraints import Constraints
from conceptweave.search.ranking import BestN, Ranking
from conceptweave.search.settings import BEST_N, Decoder
from conceptweave.search.spellings import spellings
from conceptweave.search.vocabulary import Vocabulary


class Job:
    def __init__(
        self,
        request: Request,
        graph: Graph | None,
        bundle: Bundle,
        vocabulary: Vocabulary,
        decoder: Decoder,
    ) -> None:
        self._bundle, self._vocabulary = bundle, vocabulary
        self._concepts = sorted(request.concepts, key=str)  # so that their order does not matter
        found = look_up(graph, self._concepts, bundle.method)
        self._knowledge = choose(found, self._concepts, bundle.method, bundle.prior)
        self._is_guaranteed = decoder == "guaranteed"
        size = BEST_N if decoder == "best-n" else 1
        self.ranking = Ranking(request) if self._is_guaranteed else BestN(request, size)

    def next_search(self) -> tuple[Source, Constraints]:
        """What the model reads, and what its hypotheses must meet, given what has failed so far."""
        ranking, vocabulary, (paths, expansion) = self.ranking, self._vocabulary, self._knowledge
        forms = [spellings(ranking.request, c, ranking.misused[c]) for c in self._concepts]
        # A verb in first place is nearly always a fragment, a modifier or a dangling participle.
        verbs = [i for i, concept in enumerate(self._concepts) if concept.pos == "V"]
        constraints = Constraints(forms, vocabulary, not_first=verbs)
        suggested = chain(expansion, *(path.nodes for path in paths))
        wanted = constraints.pieces.union(*map(vocabulary.encode, suggested))
        source = make_source(self._concepts, self._knowledge, vocabulary, self._bundle)
        source = replace(source, extras=tuple(sorted(wanted - self._bundle.shortlist_set)))
        return source, constraints if self._is_guaranteed else Constraints([], vocabulary)

    def result(self) -> Result:
        concepts = tuple(map(str, self.ranking.request.concepts))
        sentences = []
        for kept in self.ranking.kept:
            uses = list(zip(concepts, kept.uses, strict=True))
            spans = tuple(Span(concept, use.start, use.end) for concept, use in uses if use)
            missing = tuple(concept for concept, use in uses if not use)
            sentences.append(Sentence(kept.text, round(kept.score, 4), spans, missing))
        result = Result(
            concepts=concepts, sentences=tuple(sentences), paths=tuple(self._knowledge.paths)
        )
        if sentences or not (closest := self.ranking.closest):
            return result
        error = f"no sentence met the request; in the closest, {' and '.join(closest.faults)}"
        return replace(result, error=error, closest=closest.text)

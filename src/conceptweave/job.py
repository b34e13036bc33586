"""One sentence's request, on its way through the searches that it needs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from conceptweave.inputs import better_agents, steer
from conceptweave.knowledge.paths import Path
from conceptweave.knowledge.store import Graph
from conceptweave.language.concepts import Concept
from conceptweave.language.spans import find_uses
from conceptweave.language.word_lists import is_person
from conceptweave.model import Model
from conceptweave.request import Request
from conceptweave.result import Cloze, Result, Sentence, Span
from conceptweave.runtime.source import Source
from conceptweave.search.beam import Beam
from conceptweave.search.constraints import Constraints
from conceptweave.search.goals import make_goals
from conceptweave.search.ranking import BestN, Ranking
from conceptweave.search.settings import BEST_N, PLAIN, Decoder, Settings
from conceptweave.search.verify import Candidate

_AGENT_DOUBT = 0.5
_HINTED = -1  # the attempt before the first


class Search(NamedTuple):
    settings: Settings
    source: Source
    beam: Beam


class Job:
    """Each sentence is looked for with each of `attempts` in turn, until one finds it.

    The graph may give a hint: a word to seek like a concept, in an attempt before those. It does
    so at once if it is a user's own, or else on seeing a sentence with an unlikely agent.
    """

    def __init__(
        self,
        request: Request,
        graph: Graph | None,
        model: Model,
        attempts: Sequence[Settings],
        decoder: Decoder,
    ) -> None:
        self._request, self._graph, self._model = request, graph, model
        concepts = request.concepts if request.ordered else sorted(request.concepts, key=str)
        self._concepts = tuple(concepts)  # so that their order matters only if it is to be kept
        self._knowledge = model.knowledge(graph, concepts, direct_only=attempts[0].hasty)
        self._attention: tuple[float, ...] = ()
        self._is_guaranteed = decoder == "guaranteed"
        if self._is_guaranteed:
            self._ranking, self._attempts = Ranking(request), attempts
        else:
            self._ranking = BestN(request, BEST_N if decoder == "best-n" else 1)
            self._attempts = [replace(PLAIN, beam=max(PLAIN.beam, request.n))]
        self._steering = self._hint = steer(graph, request) if self._is_guaranteed else None
        self._attempt = _HINTED if self._hint else 0
        self._hints_used: list[Path] = []

    @property
    def is_done(self) -> bool:
        return len(self._ranking.kept) == self._request.n or self._attempt == len(self._attempts)

    def next_search(self) -> Search:
        """What the model reads, and what its hypotheses must meet, given what has failed so far."""
        ranking, vocabulary, is_retry = self._ranking, self._model.vocabulary, self._attempt > 0
        concepts = self._concepts
        if self._hint and self._attempt == _HINTED:
            hinted = Concept(self._hint.nodes[1], "N" * is_person(self._hint.nodes[1]))
            concepts = (hinted, *concepts) if hinted.pos else (*concepts, hinted)
        request = replace(self._request, concepts=concepts)
        constraints = Constraints(
            make_goals(
                request,
                ranking.misused,
                may_split=not is_retry,
                is_last=self._attempt == len(self._attempts) - 1,
            ),
            vocabulary,
        )
        source = self._model.source(request, self._knowledge, constraints.pieces)
        if not self._is_guaranteed:
            constraints = Constraints([], vocabulary)
        settings = self._attempts[max(0, self._attempt)]
        return Search(settings, source, Beam(ranking, constraints, vocabulary, settings))

    def end_search(self, attention: Sequence[float]) -> None:
        self._attention = tuple(round(share, 3) for share in attention)
        if not self._ranking.settle():
            self._attempt += 1
            return
        last = self._ranking.kept[-1]
        if (
            self._attempt == _HINTED
            and self._hint
            and find_uses(Concept(self._hint.nodes[1]), last.tagged)
        ):
            self._hints_used.append(self._hint.oriented())
        if self._attempt == _HINTED or self._attempts[0].hasty or not self._think_again(last):
            self._hint = self._steering
            self._attempt = _HINTED if self._hint else 0

    def _think_again(self, last: Candidate) -> bool:
        """Set up another search if the last sentence has an unlikely agent or a weak verb."""
        ranking = self._ranking
        for hop in better_agents(self._graph, self._request, last.tagged):
            if all(hop.nodes[1] not in earlier.lemmas for earlier in ranking.kept[:-1]):
                ranking.reopen(_AGENT_DOUBT)
                self._hint, self._attempt = hop, _HINTED
                return True
        if last.weak and self._attempt == 0:
            for concept, form in last.weak:
                ranking.misused[concept].add(form)
            ranking.reopen(0)  # its score has a penalty already
            self._attempt = 1
            return True
        return False

    def _sentence(self, kept: Candidate) -> Sentence:
        uses = list(zip(map(str, self._request.concepts), kept.uses, strict=True))
        spans = tuple(Span(concept, *part) for concept, use in uses if use for part in use.parts)
        missing = tuple(concept for concept, use in uses if not use)
        cloze = Cloze.of(kept.text, spans) if self._request.cloze else None
        return Sentence(kept.text, round(kept.score, 4), spans, missing, cloze)

    def result(self) -> Result:
        attention = self._attention  # a hint gets none, since the model read only its word
        paths = list(dict.fromkeys([*self._knowledge.paths, *self._hints_used]))
        result = Result(
            concepts=tuple(map(str, self._request.concepts)),
            sentences=tuple(map(self._sentence, self._ranking.kept)),
            paths=tuple(paths),
            attention=attention and (*attention, *[0.0] * (len(paths) - len(attention))),
        )
        if result.sentences or not (closest := self._ranking.closest):
            return result
        error = f"no sentence met the request; in the closest, {' and '.join(closest.faults)}"
        return replace(result, error=error, closest=closest.text)

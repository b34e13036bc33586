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


class Search(NamedTuple):
    settings: Settings
    source: Source
    beam: Beam


class _Attempt(NamedTuple):
    """`level` counts the effort's searches. A `hint` leads to a word to seek like a concept."""

    level: int
    hint: Path | None = None


class Job:
    """Each sentence is looked for with each of `levels` in turn, until one finds it.

    A user's own graph may put a hint before those. Any graph may give one afterwards, on seeing a
    sentence with an unlikely agent.
    """

    def __init__(
        self,
        request: Request,
        graph: Graph | None,
        model: Model,
        levels: Sequence[Settings],
        decoder: Decoder,
    ) -> None:
        self._request, self._graph, self._model = request, graph, model
        self._concepts = request.in_reading_order().concepts
        self._knowledge = model.knowledge(graph, self._concepts, direct_only=levels[0].hasty)
        self._attention: tuple[float, ...] = ()
        self._is_guaranteed = decoder == "guaranteed"
        if self._is_guaranteed:
            doubts = None if levels[0].hasty else graph
            self._ranking = Ranking(request, lambda s: any(better_agents(doubts, request, s)))
            self._levels = levels
        else:
            self._ranking = BestN(request, BEST_N if decoder == "best-n" else 1)
            self._levels = [replace(PLAIN, beam=max(PLAIN.beam, request.n))]
        hint = steer(graph, request) if self._is_guaranteed else None
        self._usual = ([_Attempt(0, hint)] if hint else []) + [
            *map(_Attempt, range(len(self._levels)))
        ]
        self._pending = self._usual
        self._hints_used: list[Path] = []

    @property
    def is_done(self) -> bool:
        return len(self._ranking.kept) == self._request.n or not self._pending

    def next_search(self) -> Search:
        """What the model reads, and what its hypotheses must meet, given what has failed so far."""
        (level, hint), concepts = self._pending[0], self._concepts
        ranking, vocabulary = self._ranking, self._model.vocabulary
        if hint:
            hinted = Concept(hint.nodes[1], "N" * is_person(hint.nodes[1]))
            concepts = (hinted, *concepts) if hinted.pos else (*concepts, hinted)
        request = replace(self._request, concepts=concepts)
        is_last = level == len(self._levels) - 1
        goals = make_goals(request, ranking.misused, may_split=not level, is_last=is_last)
        constraints = Constraints(goals, vocabulary)
        source = self._model.source(request, self._knowledge, constraints.pieces)
        if not self._is_guaranteed:
            constraints = Constraints([], vocabulary)
        settings = self._levels[level]
        if hint:  # the narrowest beam is poor at fitting in one more word
            settings = replace(settings, beam=self._levels[1].beam)
        return Search(settings, source, Beam(ranking, constraints, vocabulary, settings))

    def end_search(self, attention: Sequence[float]) -> None:
        self._attention = tuple(round(share, 3) for share in attention)
        (level, hint), *self._pending = self._pending
        if self._ranking.settle():
            last = self._ranking.kept[-1]
            if hint and find_uses(Concept(hint.nodes[1]), last.tagged):
                self._hints_used.append(hint.oriented())
            again = None if hint or self._levels[0].hasty else self._think_again(last, level)
            self._pending = [again] if again else self._usual

    def _think_again(self, last: Candidate, level: int) -> _Attempt | None:
        """Another search, if the last sentence has an unlikely agent or a weak verb."""
        ranking = self._ranking
        for hop in better_agents(self._graph, self._request, last.tagged):
            if all(hop.nodes[1] not in earlier.lemmas for earlier in ranking.kept[:-1]):
                ranking.reopen()
                return _Attempt(0, hop)
        if last.weak and not level:
            for concept, form in last.weak:
                ranking.misused[concept].add(form)
            ranking.reopen()
            return _Attempt(1)
        return None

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

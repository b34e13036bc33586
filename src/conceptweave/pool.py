"""Answers requests on a few threads, in batches of like searches."""

import gc
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, InvalidStateError, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Lock, Thread
from typing import NamedTuple

from conceptweave.job import Job, Search
from conceptweave.model import Model
from conceptweave.passages import join_results
from conceptweave.request import Request
from conceptweave.result import Result
from conceptweave.search.loop import search

_BATCH_HYPOTHESES = 112  # more is little quicker, and takes more memory
_FEWEST_TO_SHARE = 8
_PATIENCE = 16  # batches that a search waits for its kind to fill one


@dataclass(slots=True)
class _Order:
    """A request, with the jobs for its sentences, of which some are `unfinished`."""

    request: Request
    future: Future[Result] = field(default_factory=Future)
    jobs: Sequence[Job] = ()
    unfinished: int = 0


class _Ticket(NamedTuple):
    """A job's next search, which has waited `since` so many batches had begun."""

    order: _Order
    job: Job
    search: Search
    since: int


@contextmanager
def _failing(orders: Iterable[_Order]) -> Iterator[None]:
    """An error goes to those who wait for `orders`, and the worker lives on."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a Rust library's panic is no Exception
        for order in orders:
            with suppress(InvalidStateError):
                order.future.set_exception(error)


@contextmanager
def _cancelled_on_error(futures: Iterable[Future[Result]]) -> Iterator[None]:
    """After Ctrl-C, the workers drop the rest."""
    try:
        yield
    except BaseException:
        for future in futures:
            future.cancel()
        raise


@contextmanager
def _uncollected() -> Iterator[None]:
    """Searches make many objects and no cycles. Looking for some would take a tenth of the time."""
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Pool:
    """Its threads live only while there is work. With no `workers`, the caller does it.

    Searches of all callers wait together, by kind, so that a retry delays no other request.
    """

    def __init__(self, model: Model, plan: Callable[[Request], list[Job]], workers: int) -> None:
        self._model, self._plan, self._workers = model, plan, workers
        self._lock = Lock()
        self._new: deque[_Order] = deque()
        self._waiting: dict[Hashable, list[_Ticket]] = defaultdict(list)
        self._threads = self._batches = self._running = 0

    def submit(self, requests: Iterable[Request]) -> list[Future[Result]]:
        """Cancelling a future drops the rest of its work."""
        orders = list(map(_Order, requests))
        futures = [order.future for order in orders]
        with _cancelled_on_error(futures), self._lock:
            self._new += orders
            self._hire()
        return futures

    def answer(self, requests: Sequence[Request]) -> list[Result]:
        """A few are quickest on the caller's thread, with all cores on each step."""
        if len(requests) < 2 * _FEWEST_TO_SHARE or self._workers == 1:
            own = Pool(self._model, self._plan, workers=0)
            futures = own.submit(requests)
            own._work()
            return [future.result() for future in futures]
        futures = self.submit(requests)
        with _cancelled_on_error(futures), _uncollected():
            wait(futures, return_when=FIRST_EXCEPTION)
            return [future.result() for future in futures]

    def _hire(self) -> None:
        while self._threads < self._workers:
            self._threads += 1
            try:
                Thread(target=self._work).start()
            except RuntimeError:  # the system allows no more
                self._threads -= 1
                if not self._threads:
                    raise
                return

    def _work(self) -> None:
        while task := self._take():
            if isinstance(task, _Order):
                self._begin(task)
            else:
                self._run(task)

    def _take(self) -> _Order | list[_Ticket] | None:
        """A new order until some kind is due; then the kind that has waited most in all."""
        with self._lock:
            kinds = self._waiting
            due = [key for key, each in kinds.items() if self._batches - each[0].since > _PATIENCE]
            due = due or [key for key, each in kinds.items() if len(each) >= _capacity(each)]
            if self._new and not due:
                return self._new.popleft()
            if not kinds:
                self._threads -= 1
                return None
            self._batches += 1
            key = max(due or kinds, key=lambda k: sum(self._batches - t.since for t in kinds[k]))
            left = len(self._new) + sum(map(len, kinds.values())) + self._running
            share = max(_FEWEST_TO_SHARE, -(-left // self._workers)) if self._workers else left
            size = min(_capacity(kinds[key]), share)
            batch, kinds[key] = kinds[key][:size], kinds[key][size:]
            if not kinds[key]:
                del kinds[key]
            if kinds:
                self._hire()
            self._running += len(batch)
            return batch

    def _begin(self, order: _Order) -> None:
        if not order.future.done():
            with _failing([order]):
                order.jobs = self._plan(order.request)
                order.unfinished = len(order.jobs)
                for job in order.jobs:
                    self._pass_on(order, job)

    def _run(self, batch: Sequence[_Ticket]) -> None:
        if wanted := [ticket for ticket in batch if not ticket.order.future.done()]:
            with _failing(ticket.order for ticket in wanted):
                settings, sources = wanted[0].search.settings, [t.search.source for t in wanted]
                steps = self._model.steps(sources, settings.beam, shared=self._workers > 0)
                search(steps, [ticket.search.beam for ticket in wanted], breadth=settings.breadth)
                for i, ticket in enumerate(wanted):
                    with _failing([ticket.order]):
                        ticket.job.end_search(steps.attention(i))
                        self._pass_on(ticket.order, ticket.job)
        with self._lock:
            self._running -= len(batch)

    def _pass_on(self, order: _Order, job: Job) -> None:
        """Queue the job's next search; or, if it was its order's last, deliver the result."""
        if not job.is_done:
            ticket = _Ticket(order, job, job.next_search(), self._batches)
            beam = ticket.search.settings.beam
            key = beam, self._model.batch_key(ticket.search.source, beam)
            with self._lock:
                self._waiting[key].append(ticket)
            return
        with self._lock:
            order.unfinished -= 1
            if order.unfinished:
                return
        with suppress(InvalidStateError):  # it was cancelled meanwhile
            order.future.set_result(join_results(order.request, [j.result() for j in order.jobs]))


def _capacity(tickets: Sequence[_Ticket]) -> int:
    return _BATCH_HYPOTHESES // tickets[0].search.settings.beam

"""Gathers the requests of concurrent clients into batches."""

import queue
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from conceptweave.generator import Generator
from conceptweave.result import Result

MAX_WAITING = 256  # calls
_BATCH_REQUESTS = 64
Requests = Sequence[Mapping[str, Any]]


class Dispatcher:
    """Each of `workers` threads takes all that is waiting, so nothing waits for a batch to fill."""

    def __init__(self, generator: Generator, workers: int) -> None:
        self._generator = generator
        self._waiting = queue.Queue[tuple[Requests, Future[list[Result]]]](MAX_WAITING)
        for _ in range(workers):
            threading.Thread(target=self._work, daemon=True).start()

    @property
    def waiting(self) -> int:
        return self._waiting.qsize()

    def submit(self, requests: Requests) -> Future[list[Result]]:
        """Raises `queue.Full` if too many calls are waiting."""
        future = Future[list[Result]]()
        self._waiting.put_nowait((requests, future))
        return future

    def _work(self) -> None:
        while True:
            calls = [self._waiting.get()]
            with suppress(queue.Empty):
                while sum(len(requests) for requests, _ in calls) < _BATCH_REQUESTS:
                    calls.append(self._waiting.get_nowait())
            calls = [call for call in calls if call[1].set_running_or_notify_cancel()]
            try:
                results = list(
                    self._generator.generate_many([r for each, _ in calls for r in each])
                )
            except Exception as error:  # the callers hear of it, and the worker lives on
                for _, future in calls:
                    future.set_exception(error)
                continue
            for requests, future in calls:
                future.set_result(results[: len(requests)])
                del results[: len(requests)]

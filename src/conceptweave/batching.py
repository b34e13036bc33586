"""Runs jobs to their ends, in batches of like searches."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from threading import Event

from conceptweave.job import Job, Search
from conceptweave.model import Model
from conceptweave.search.loop import search

_BATCH_HYPOTHESES = 192  # more is no quicker, and takes more memory


def solve(jobs: Sequence[Job], model: Model, stop: Event | None) -> None:
    """With a `stop`, this is one of several workers, and gives up once that is set."""
    while jobs := [job for job in jobs if not job.is_done]:
        alike: dict[Hashable, list[tuple[Job, Search]]] = defaultdict(list)
        for job in jobs:
            each = job.next_search()
            alike[each.settings, model.batch_key(each.source)].append((job, each))
        for group in alike.values():
            batches = -(-len(group) * group[0][1].settings.beam // _BATCH_HYPOTHESES)
            for i in range(batches):
                if stop and stop.is_set():
                    return
                _run(group[i::batches], model, shared=stop is not None)


def _run(batch: Sequence[tuple[Job, Search]], model: Model, *, shared: bool) -> None:
    settings = batch[0][1].settings
    steps = model.steps([each.source for _, each in batch], settings.beam, shared=shared)
    search(steps, [each.beam for _, each in batch], breadth=settings.breadth)
    for i, (job, _) in enumerate(batch):
        job.end_search(steps.attention(i))

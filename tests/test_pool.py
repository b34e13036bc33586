import asyncio
import threading

import pytest

from conceptweave import RequestError, pool

REQUESTS = [[noun, verb] for noun in ("cat", "girl", "bird", "king") for verb in ("sing", "jump")]


def test_calls_that_wait_together_get_what_each_would_alone(generator):
    async def together():
        return await asyncio.gather(*(generator.generate_async(each, n=2) for each in REQUESTS))

    assert asyncio.run(together()) == [generator.generate(each, n=2) for each in REQUESTS]
    with pytest.raises(RequestError, match="no concepts"):
        asyncio.run(generator.generate_async([]))


def test_a_cancelled_call_leaves_the_others_whole(generator):
    async def all_but_one():
        first, *rest = [asyncio.create_task(generator.generate_async(each)) for each in REQUESTS]
        await asyncio.sleep(0)
        first.cancel()
        return await asyncio.gather(*rest)

    assert all(result.sentences for result in asyncio.run(all_but_one()))


def test_a_failed_batch_reaches_its_caller_and_leaves_no_thread(generator, monkeypatch):
    def broken(*_, **__):
        raise MemoryError

    before = set(threading.enumerate())
    with monkeypatch.context() as patch:
        patch.setattr(pool, "search", broken)
        with pytest.raises(MemoryError):
            list(generator.generate_many(REQUESTS * 4))
        for thread in set(threading.enumerate()) - before:
            thread.join(10)
            assert not thread.is_alive()
    assert all(result.sentences for result in generator.generate_many(REQUESTS * 4))


def test_a_rare_kind_of_search_is_not_starved(generator, monkeypatch):
    monkeypatch.setattr(pool, "_BATCH_HYPOTHESES", 16)
    monkeypatch.setattr(pool, "_PATIENCE", 2)
    long = ["extraordinarily", "uncharacteristic", "hippopotamus"]

    async def place_of_the_first():
        calls = [generator.generate_async(each) for each in (long, *REQUESTS * 30)]
        first, *rest = map(asyncio.create_task, calls)
        await first
        done = sum(task.done() for task in rest)
        await asyncio.gather(*rest)
        return done

    assert asyncio.run(place_of_the_first()) < 200

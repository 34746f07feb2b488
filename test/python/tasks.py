"""Regions that stay open across await and yield. Prints the least time that some must have."""

import asyncio
import contextlib
import json
import threading
import time
from collections import Counter

from rankscope import region

least = Counter()


@contextlib.contextmanager
def timed(name):
    with region(name):
        start = time.perf_counter()
        try:
            yield
        finally:
            least[name] += time.perf_counter() - start


async def fetch(name, seconds):
    with timed(name):
        await asyncio.sleep(seconds)
        with region("parse"):
            pass


@region("decorated")
async def decorated():
    with region("within"):
        await asyncio.sleep(0)


async def main():
    await asyncio.gather(fetch("short", 0.01), fetch("long", 0.1), fetch("long", 0.05))
    with region("group"):
        await asyncio.gather(fetch("child", 0.02), fetch("child", 0.01))
    doomed = asyncio.ensure_future(fetch("cancelled", 60))
    await asyncio.gather(decorated(), decorated())
    doomed.cancel()
    await asyncio.gather(doomed, return_exceptions=True)
    with region("no await"):
        pass


def produce(name):
    with region(name):
        yield
        with region("item"):
            pass
        yield


asyncio.run(main())
for _ in zip(produce("left"), produce("right")):
    with region("consume"):
        pass
with timed("wrapped"), region("body"):
    pass
moved = produce("moved")
next(moved)
with region("waits"):
    worker = threading.Thread(target=list, args=(moved,))
    worker.start()
    worker.join()
print(json.dumps(least))

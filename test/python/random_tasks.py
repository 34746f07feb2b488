"""Tasks that nest regions, await and make tasks at random. Prints the entries of each path."""

import asyncio
import contextlib
import json
import random
from collections import Counter

from rankscope import region, tasks

draw = random.Random(1)
entries = Counter()


def enter(path):
    name = draw.choice("abc") + str(len(path))
    entries["/".join([*path, name])] += 1
    return region(name), [*path, name]


def call(path):
    block, inner = enter(path)
    with block:
        if len(path) < 6 and draw.random() < 0.3:
            call(inner)


def items(path):
    block, inner = enter(path)
    with block:
        yield
        call(inner)
        yield


async def work(path):
    for _ in range(draw.randrange(4) if len(path) < 5 else 0):
        block, inner = enter(path)
        async with contextlib.AsyncExitStack() as stack:
            stack.enter_context(block)
            await asyncio.sleep(0)
            choice = draw.randrange(4)
            if choice == 0:
                await asyncio.gather(work(inner), work(inner))
            elif choice == 1:
                await work(inner)
            elif choice == 2:
                for _ in items(inner):
                    await asyncio.sleep(0)
            call(inner)


async def main():
    await asyncio.gather(*(work(["all"]) for _ in range(40)))


entries["all"] += 1
with region("all"):
    asyncio.run(main())
assert not tasks.blocks
print(json.dumps(entries))

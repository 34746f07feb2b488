"""Uses rankscope.region in every way, and checks that the program behaves as it would without."""

import asyncio
import contextlib
import sys
import threading

import rankscope
from rankscope import region


@region("recursive")
def factorial(n):
    """Documented."""
    return n * factorial(n - 1) if n else 1


@region("generator")
def doubler():
    try:
        given = yield 0
        while given:
            try:
                given = yield 2 * given
            except KeyError:
                given = yield "caught"
        return "end"
    finally:
        with region("cleanup"):
            pass


@region("coroutine")
async def task(name):
    await asyncio.sleep(0)
    with region(name):
        return name


@region("stream")
async def stream():
    for item in range(2):
        await asyncio.sleep(0)
        yield item


async def gather():
    assert await asyncio.gather(task("a"), task("b")) == ["a", "b"]
    assert [item async for item in stream()] == [0, 1]
    unfinished = stream()
    assert await unfinished.__anext__() == 0
    await unfinished.aclose()


def generate():
    steps = doubler()
    assert next(steps) == 0
    with region("between"):
        pass
    assert (steps.send(2), steps.throw(KeyError())) == (4, "caught")
    try:
        steps.send(0)
    except StopIteration as end:
        assert end.value == "end"
    unfinished = doubler()
    next(unfinished)
    unfinished.close()


assert (factorial(3), factorial.__name__, factorial.__doc__) == (6, "factorial", "Documented.")
with contextlib.suppress(ZeroDivisionError), region("raises"):
    sys.exit(1 / 0)
with region("nul\0 and \udcff"):
    pass
generate()
asyncio.run(gather())
worker = threading.Thread(target=factorial, args=(1,))
with region("main"):
    worker.start()
    worker.join()
assert not {"h5py", "numpy", "pandas"} & set(sys.modules), rankscope

"""Spends equal CPU time in each sort of place that a sample must tell apart."""

import ctypes
import sys
import threading
import time
import zlib

from mpi4py import MPI

SECONDS = float(sys.argv[1])


def repeat(step):
    end = time.thread_time() + SECONDS
    while time.thread_time() < end:
        step()


def arithmetic():
    total = 0
    for number in range(20000): total += number * number  # fmt: skip # noqa: E701 # @hot


def compress(data=bytes(range(256)) * 2000):
    zlib.compress(data)


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
def compare(first, second):
    return sum(range(10000)) * 0


def sort(libc=ctypes.CDLL(None)):  # noqa: B008
    libc.qsort(ctypes.create_string_buffer(8), ctypes.c_size_t(8), ctypes.c_size_t(1), compare)


def größen():
    for _ in range(10):
        yield sum(range(10000))


def generate():
    list(größen())


def compile_and_run(numbers=iter(range(10**9))):  # noqa: B008
    """Code that is gone, and its address taken, before its samples are counted."""
    number = next(numbers) % 5
    source = "\n" * number + f"def made{number}(): sum(range(20000))\nmade{number}()"
    exec(compile(source, f"/made/file{number}.py", "exec"), {})


def descend(depth=150):
    """Mostly enters and leaves frames, through C and across the chunks that hold them."""
    if depth % 10:
        descend(depth - 1)
    elif depth:
        list(map(descend, [depth - 1]))


def add(values, sums, datatype):
    sum(range(50000))


ADD = MPI.Op.Create(add)


def reduce():
    ADD.Reduce_local(bytearray(8), bytearray(8))


def in_thread():
    arithmetic()


for step in (arithmetic, compress, sort, generate, compile_and_run, descend, reduce):
    repeat(step)
thread = threading.Thread(target=repeat, args=[in_thread])
thread.start()
thread.join()

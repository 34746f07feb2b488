"""Calls MPI from each sort of place that Python has. A call's comment names it for the test."""

import _thread
import asyncio
import sys
import threading
import time

from mpi4py import MPI  # @import
from mpi4py.util import pkl5

world = MPI.COMM_WORLD
data, answer = bytearray(24), bytearray(24)


class Solver:
    def step(self):
        receive = world.Irecv(answer, 0)  # @receive
        world.Send(data, 0)  # @send
        world.Send(memoryview(data)[:8], MPI.PROC_NULL)  # @nowhere
        receive.Wait()  # @wait

    def __del__(self, barrier=world.Barrier):
        barrier()


def größe():  # fmt: skip
    world.Barrier()  # @unicode


def generator():
    while True:
        yield world.Barrier()  # @generator


async def coroutine():
    await asyncio.sleep(0)
    world.Barrier()  # @coroutine


def worker():
    for _ in range(50):
        MPI.COMM_SELF.Get_name()  # @thread


def middle():
    größe()  # @middle


def compile_without_end(count):
    """Python gives each piece of code the address of the one before."""
    for number in range(count):
        exec(compile("\n" * (number % 7) + "world.Get_rank()", f"/made/{number % 3}.py", "exec"))
    for number in range(count):
        exec(compile("world.Get_size()", f"<generated-{number}>", "exec"))


def in_subinterpreter():
    try:
        interpreters = __import__(
            "_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters"
        )
    except ImportError:
        return
    interpreter = interpreters.create()
    interpreters.run_string(interpreter, "x = 1")
    interpreters.destroy(interpreter)


solver, steps = Solver(), generator()
in_subinterpreter()
for _ in range(50):
    solver.step()
    world.Barrier()  # @first
    world.Barrier()  # @second
    next(steps)
middle()  # @outer
asyncio.run(coroutine())
pkl5.Intracomm(world).bcast([1])  # @helper

threads = [threading.Thread(target=worker) for _ in range(3)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()

# This thread has no frame at all.
_thread.start_new_thread(MPI.COMM_SELF.Set_name, ("renamed",))
while MPI.COMM_SELF.name != "renamed" or _thread._count():
    time.sleep(0.001)
world.Set_name("later")  # @later

compile_without_end(2100)
world.Get_group().Free()  # @after

"""Keeps a thread's regions right while its coroutines and generators take turns.

The library has one stack of regions for each thread, and a `with` block is not told of an `await`
or `yield` inside it. So before every start and stop, the blocks of frames that are not running are
taken off that stack, and those of the running ones are put back.
"""

from __future__ import annotations

import contextlib
import ctypes
import inspect
import threading
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from opcode import opmap
from types import FrameType

SUSPENDABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
ENTERING = frozenset(("__enter__", "__aenter__", "enter_context", "enter_async_context"))
_YIELDS = frozenset(opmap[name] for name in ("YIELD_VALUE", "YIELD_FROM") if name in opmap)


def find(name: str) -> Callable[..., object] | None:
    """A function of the library, if that is in the process."""
    # PyDLL keeps the interpreter's lock, which takes longer to pass on than a timer runs.
    return getattr(ctypes.PyDLL(None), name, None)


def _nothing(*arguments: object) -> None:
    pass


start = find("rankscope_start") or _nothing
stop = find("rankscope_stop") or _nothing
_suspend = find("rankscope_private_suspend") or _nothing
_resume = find("rankscope_private_resume") or _nothing
AVAILABLE = _suspend is not _nothing

_Entry = ctypes.c_uint64 * 3  # struct rs_task_entry


def _task(frame: FrameType | None) -> FrameType | None:
    """The outermost coroutine that a frame runs in."""
    outermost = None
    while frame:
        if frame.f_code.co_flags & inspect.CO_COROUTINE:
            outermost = frame
        frame = frame.f_back
    return outermost


class Block:
    """An open `with` block of a coroutine or generator."""

    __slots__ = ("around", "entry", "first_instruction", "frame", "inner", "name", "stack", "task")

    def __init__(self, name: bytes, frame: FrameType, stack: list[Block]) -> None:
        self.name = name
        self.frame: FrameType | None = frame  # None once it has ended
        self.first_instruction = frame.f_lasti
        self.stack = stack  # that of the thread which entered it
        self.around = tuple(stack)
        self.task = _task(frame)
        self.inner = 0  # open regions of ordinary functions within it
        self.entry = _Entry()


class _Thread(threading.local):
    def __init__(self) -> None:
        self.stack: list[Block] = []  # those that the library has open, outermost first


_thread = _Thread()
blocks: dict[FrameType, list[Block]] = {}
# A new task copies its maker's context, and so runs within the maker's blocks.
_of_task: ContextVar[Sequence[Block]] = ContextVar("rankscope_blocks", default=())


def _owner(frame: FrameType) -> FrameType:
    """The frame whose `with` statement this is, behind any context managers that wrap ours."""
    while (caller := frame.f_back) and (
        frame.f_code.co_name in ENTERING
        or (caller.f_code.co_name in ENTERING and caller.f_globals is vars(contextlib))
    ):
        frame = caller
    return frame


def _catch_up(frame: FrameType | None) -> list[Block]:
    """Gives the library the blocks that `frame` runs in, and returns them."""
    stack = _thread.stack
    task = _task(frame)
    running: list[Block] = []
    while frame:
        if frame in blocks:
            running[:0] = blocks[frame]
        frame = frame.f_back
    inherited = [
        b for b in _of_task.get() if task and b.frame and b.task is not task and b.stack is stack
    ]
    # The event loop may itself run within blocks, which were around the inherited ones too.
    around = [b for b in running if b in inherited[0].around] if inherited else []
    wanted = around + inherited + running[len(around) :]
    while stack != wanted[: len(stack)]:
        block = stack.pop()
        _suspend(block.name, block.entry, 0)
    for block in wanted[len(stack) :]:
        _resume(block.name, block.entry)
        stack.append(block)
    return stack


def enter(name: bytes, frame: FrameType) -> None:
    stack = _catch_up(frame)
    owner = _owner(frame)
    if owner.f_code.co_flags & SUSPENDABLE:
        block = Block(name, owner, stack)
        blocks.setdefault(owner, []).append(block)
        stack.append(block)
        if owner.f_code.co_flags & inspect.CO_COROUTINE:
            _of_task.set([*(outer for outer in _of_task.get() if outer.frame), block])
    elif stack:
        stack[-1].inner += 1
    start(name)


def leave(name: bytes, frame: FrameType) -> None:
    stack = _catch_up(frame)
    block = stack[-1] if stack else None
    if not block or not block.frame or block.inner or block.name != name:
        stop(name)
        if block and block.inner:
            block.inner -= 1
        return
    owner, block.frame, block.task, block.around = block.frame, None, None, ()
    first, last = sorted((block.first_instruction, owner.f_lasti))
    if any(block.entry) or not _YIELDS.isdisjoint(owner.f_code.co_code[first:last:2]):
        _suspend(name, block.entry, 1)
    else:
        stop(name)
    stack.pop()
    blocks[owner].remove(block)
    if not blocks[owner]:
        del blocks[owner]

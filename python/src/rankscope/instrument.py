"""Times regions of a Python program, if librankscope is in the process."""

from __future__ import annotations

import ctypes
import functools
import inspect
import types
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Timer = Callable[[bytes], int]


def _find_timers() -> tuple[Timer, Timer]:
    # PyDLL keeps the interpreter's lock, which takes longer to pass on than a timer runs.
    process = ctypes.PyDLL(None)
    try:
        return process.rankscope_start, process.rankscope_stop
    except AttributeError:
        return len, len


_start, _stop = _find_timers()


class region:
    """A timed region, as `with rankscope.region("solve"):` or `@rankscope.region("solve")`.

    It does nothing unless the program runs under Rankscope. One object may be used recursively and
    by several threads. Regions nest per thread, so a decorated generator or coroutine is timed only
    while it runs, and each resumption counts as an entry. A `with` block cannot see a `yield` or
    `await` inside it, and stays open across them.
    """

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f'a region needs a name, as in region("solve"), not {name!r}')
        self._name = name.replace("\0", "\\x00").encode(errors="backslashreplace")

    def __enter__(self) -> None:
        _start(self._name)

    def __exit__(self, *exception: object) -> None:
        _stop(self._name)

    def __call__(self, function: Function) -> Function:
        if inspect.isasyncgenfunction(function):
            wrap = self._wrap_async_generator
        elif inspect.iscoroutinefunction(function):
            wrap = self._wrap_coroutine
        elif inspect.isgeneratorfunction(function):
            wrap = self._wrap_generator
        else:
            wrap = self._wrap_function
        return cast(Function, functools.wraps(function)(wrap(function)))

    def _wrap_function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        return timed

    def _wrap_generator(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*args: Any, **kwargs: Any) -> Any:
            return (yield from self._resumptions(function(*args, **kwargs)))

        return timed

    def _wrap_coroutine(self, function: Callable[..., Any]) -> Callable[..., Any]:
        async def timed(*args: Any, **kwargs: Any) -> Any:
            return await self._await(function(*args, **kwargs))

        return timed

    def _wrap_async_generator(self, function: Callable[..., Any]) -> Callable[..., Any]:
        async def timed(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
            generator = function(*args, **kwargs)
            step = generator.asend(None)
            while True:
                try:
                    value = await self._await(step)
                except StopAsyncIteration:
                    return
                try:
                    step = generator.asend((yield value))
                except BaseException as error:
                    step = generator.athrow(error)

        return timed

    @types.coroutine
    def _await(self, awaitable: Awaitable[Any]) -> Generator[Any, Any, Any]:
        return (yield from self._resumptions(awaitable.__await__()))

    def _resumptions(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """`yield from steps`, with the region open only while they run."""
        resume: Callable[[Any], Any] = steps.send
        given = None
        while True:
            try:
                with self:
                    value = resume(given)
            except StopIteration as end:
                return end.value
            try:
                resume, given = steps.send, (yield value)
            except BaseException as error:
                resume, given = steps.throw, error

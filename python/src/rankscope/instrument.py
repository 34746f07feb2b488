"""Times regions of a Python program, if librankscope is in the process."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from typing import Any, TypeVar, cast

from . import tasks
from .tasks import AVAILABLE, ENTERING, SUSPENDABLE, blocks, start, stop

Function = TypeVar("Function", bound=Callable[..., Any])


class region:
    """A timed region, as `with rankscope.region("solve"):` or `@rankscope.region("solve")`.

    It does nothing unless the program runs under Rankscope. One object may be used recursively and
    by several threads. A decorated generator or coroutine is timed only while it runs, and each
    resumption counts as an entry. A `with` block is timed from its start to its end, across any
    `yield` or `await`.
    """

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f'a region needs a name, as in region("solve"), not {name!r}')
        self._name = name.replace("\0", "\\x00").encode(errors="backslashreplace")

    def __enter__(self) -> None:
        if not AVAILABLE:
            start(self._name)
            return
        frame = sys._getframe(1)
        if blocks or frame.f_code.co_flags & SUSPENDABLE or frame.f_code.co_name in ENTERING:
            tasks.enter(self._name, frame)
        else:
            start(self._name)

    def __exit__(self, *exception: object) -> None:
        if blocks:
            tasks.leave(self._name, sys._getframe(1))
        else:
            stop(self._name)

    def __call__(self, function: Function) -> Function:
        def plain(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        def generator(*args: Any, **kwargs: Any) -> Any:
            return (yield from self._resumptions(function(*args, **kwargs)))

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            return await self._await(function(*args, **kwargs))

        async def async_generator(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
            steps = function(*args, **kwargs)
            step = steps.asend(None)
            while True:
                try:
                    value = await self._await(step)
                except StopAsyncIteration:
                    return
                try:
                    step = steps.asend((yield value))
                except BaseException as error:
                    step = steps.athrow(error)

        timed = generator if inspect.isgeneratorfunction(function) else plain
        timed = coroutine if inspect.iscoroutinefunction(function) else timed
        timed = async_generator if inspect.isasyncgenfunction(function) else timed
        return cast(Function, functools.wraps(function)(timed))

    @types.coroutine
    def _await(self, awaitable: Awaitable[Any]) -> Generator[Any, Any, Any]:
        return (yield from self._resumptions(awaitable.__await__()))

    def _call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        with self:
            return function(argument)

    def _resumptions(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """`yield from steps`, with the region open only while they run."""
        resume: Callable[[Any], Any] = steps.send
        given = None
        while True:
            try:
                value = self._call(resume, given)
            except StopIteration as end:
                return end.value
            try:
                resume, given = steps.send, (yield value)
            except BaseException as error:
                resume, given = steps.throw, error

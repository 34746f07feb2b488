"""Reads the profiles of Rankscope, an MPI profiler, and times regions of Python programs.

    profile = rankscope.load("app.h5")
    profile.calls.groupby("function").time.sum()

MPI jobs import this package on every rank, so h5py and pandas are imported only on first use.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import ProfileError
from .instrument import region

if TYPE_CHECKING:
    from .compare import diff
    from .profile import Profile, load
    from .scaling import scale

__version__ = "0.2.0"
__all__ = ["Profile", "ProfileError", "diff", "load", "region", "scale"]

_MODULE_OF = {"Profile": "profile", "load": "profile", "diff": "compare", "scale": "scaling"}


def __getattr__(name: str) -> Any:
    if name in ("site", "whatif"):
        return import_module(f".{name}", __name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

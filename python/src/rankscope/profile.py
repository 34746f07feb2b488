"""A profile as its user holds it: the tables, and what the sections make of them."""

from __future__ import annotations

import os
import warnings
from types import MethodType, SimpleNamespace
from typing import Any

from . import overview, page, text, whatif
from .sections import SECTIONS, counters
from .tables import Tables


def load(path: str | os.PathLike[str]) -> Profile:
    """Opens a profile. Raises ProfileError, with the cause, if it cannot be read."""
    return Profile(path)


class Profile(Tables):
    """One run. Each table of the file is an attribute: a DataFrame, read on first use.

    `meta` is a dict of facts about the run, and `tables` lists the tables' names.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path, {t: f for each in SECTIONS for t, f in each.conversions.items()})

    def __enter__(self) -> Profile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.path.absolute(),)

    def __repr__(self) -> str:
        return text.printable(f"<Profile {self.path}, {overview.one_line(self)}>")

    def _repr_html_(self) -> str:
        return page.notebook_summary(self)

    def close(self) -> None:
        """Gives up the file. Tables that have been read stay."""
        self.storage.close()

    @property
    def plot(self) -> SimpleNamespace:
        """The page's figures, one call each: `profile.plot.matrix()`."""
        plots = [part.plot for section in SECTIONS for part in section.parts]
        return SimpleNamespace(**{plot.__name__: MethodType(plot, self) for plot in plots})

    counters_by = counters.counters_by
    metrics_by = counters.metrics_by

    def whatif(self, region: str, reduction: float) -> float:
        """The fraction of the traced window saved if a region, or a sampled function, took
        `1 - reduction` of its time."""
        analysis = whatif.analyse(self)
        saving = analysis.saving(region, reduction)
        for doubt in analysis.doubts:
            warnings.warn(doubt, whatif.DoubtWarning, stacklevel=2)
        return saving

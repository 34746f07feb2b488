"""Names for places in the code. A bare address is shown only where no function is known."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

import pandas as pd

from .samples import short_name
from .tables import Tables

CALLED_BY = " < "


def is_address(site: str) -> bool:
    """Whether a call site lacks a source line."""
    return "+0x" in site


def in_function(site: str, caller: str) -> str:
    """One function may have several sites or constructs, so this keeps their place."""
    if not caller:
        return site
    return f"{caller} at {site.rpartition('+')[2] if is_address(site) else site}"


def name(site: str, caller: str, above: str = "") -> str:
    """`file:line`; without one, the function around the site or the sampled ones above it."""
    if not is_address(site):
        return site
    return f"under {above}, at {site}" if above and not caller else in_function(site, caller)


def sampled_callers(profile: Tables) -> dict[str, str]:
    """By site, for those in a layer that hides MPI."""
    if "site_totals" not in profile.tables:
        return {}
    totals = profile.site_totals
    return {
        s: above for s, above in zip(totals["site"], totals.get("sampled_callers", ())) if above
    }


def names(profile: Tables) -> dict[str, str]:
    """Of each call site."""
    above = sampled_callers(profile)
    sites = profile.site_totals[["site", "caller"]].to_numpy()
    return {site: name(site, caller, above.get(site, "")) for site, caller in sites}


def frames(callers: str) -> list[str]:
    """The column `callers` as "function at place" for each, innermost first."""
    parts = (frame.rpartition(" at ") for frame in callers.split(CALLED_BY) if frame)
    return [in_function(site, caller) for caller, _, site in parts]


def _without_offsets(chain: Iterable[str]) -> tuple[str, ...]:
    return tuple(re.sub(r" at 0x\w+$", "", frame) for frame in chain)


def _told_apart(chains: Sequence[Sequence[str]], width: int) -> list[str]:
    """What does not fit is cut where the chains are alike, and never where they part."""
    plain = list(map(_without_offsets, chains))
    chains = plain if len(set(plain)) == len(set(map(tuple, chains))) else chains
    onward = defaultdict(set)
    for chain in chains:
        for n in range(len(chain) + 1):
            onward[tuple(chain[:n])].add(tuple(chain[n : n + 1]))
    texts = []
    for chain in chains:
        kept = {n for n in range(len(chain)) if not n or len(onward[tuple(chain[:n])]) > 1}
        for n in range(len(chain)):
            if len(CALLED_BY.join(chain[k] for k in sorted({*kept, n}))) > width:
                break
            kept.add(n)
        shown = (frame if n in kept else None for n, frame in enumerate(chain))
        runs = (list(filter(None, run)) or ["..."] for _, run in groupby(shown, bool))
        texts.append(CALLED_BY.join(frame for run in runs for frame in run))
    return texts


def above(profile: Tables, rows: pd.DataFrame, width: int) -> list[str]:
    """The callers of rows of `calls` or `site_totals`, in about `width` letters: the recorded ones,
    or else the sampled ones. Rows of one site get different texts."""
    by_site = defaultdict(list)
    for key, callers in zip(zip(rows["function"], rows["site"]), rows["callers"]):
        by_site[key].append([short_name(frame) for frame in frames(callers)])
    texts = {key: iter(_told_apart(chains, width)) for key, chains in by_site.items()}
    sampled = sampled_callers(profile)
    keys = zip(rows["function"], rows["site"])
    return [next(texts[function, site]) or sampled.get(site, "") for function, site in keys]

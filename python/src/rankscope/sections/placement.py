"""Which rank ran on which core."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import figures, text
from ..errors import AbsentError
from ..overview import Finding
from ..storage import Array
from ..tables import Tables
from .section import Lead, Part, Section

MOST_HOSTS = 24
IDLE, ALONE, MOVED, SHARED = range(4)
STATES = {
    "no thread seen here": figures.FAINT,
    "one thread, which stayed there": figures.SKY,
    "last seen here, but moved during the run": figures.ORANGE,
    "shared by several threads": figures.RED,
}


def _seats(profile: Tables, hosts: pd.DataFrame) -> pd.DataFrame:
    """Each thread's row of `hosts`, and its core: the last one, if it moved."""
    threads = profile.table("threads", columns=["rank", "thread", "core", "cpu"])
    seats = (
        threads.merge(profile.ranks[["rank", "host"]], on="rank")
        .merge(hosts[["host", "topology"]].assign(row=range(len(hosts))), on="host")
        .merge(profile.cpus.rename(columns={"core": "last"}), how="left", on=["topology", "cpu"])
    )
    seats["stayed"] = seats["core"] >= 0
    seats["core"] = seats["core"].where(seats["stayed"], seats["last"]).fillna(-1).astype(int)
    return seats[seats["core"] >= 0]


def _core_states(seats: pd.DataFrame, cores: Array) -> Array:
    """Hosts by cores; -1 beyond a host's last core."""
    columns = np.arange(max(cores.max(), seats["core"].max() + 1))
    states = np.where(columns < cores[:, None], np.int8(IDLE), np.int8(-1))
    states[seats["row"], seats["core"]] = MOVED
    settled = seats[seats["stayed"]].groupby(["row", "core"], as_index=False).size()
    states[settled["row"], settled["core"]] = np.where(settled["size"] > 1, SHARED, ALONE)
    return states


def _representatives(states: Array) -> dict[int, int]:
    """The hosts to draw, each with the number that it stands for. Trouble is never left out."""
    if len(states) <= MOST_HOSTS:
        return dict.fromkeys(range(len(states)), 1)
    alike: dict[bytes, list[int]] = {}
    for row, pattern in enumerate(states):
        alike.setdefault(pattern.tobytes(), []).append(row)
    groups = sorted(alike.values(), key=lambda rows: (-states[rows[0]].max(), -len(rows)))
    return {rows[0]: len(rows) for rows in sorted(groups[:MOST_HOSTS])}


def placement(profile: Tables) -> go.Figure:
    """Which rank ran on which core. In a large job, one row stands for all hosts like it."""
    hosts = profile.hosts.merge(profile.topologies[["topology", "cores"]], on="topology")
    seats = _seats(profile, hosts)
    if seats.empty:
        raise AbsentError("The profile does not say on which cores the ranks ran.")
    states = _core_states(seats, hosts["cores"].to_numpy())
    drawn = _representatives(states)
    rows, cores = list(drawn), states.shape[1]
    ranks, hover = (np.full((len(rows), cores), "", dtype=object) for _ in range(2))
    for _, here in seats[seats["row"].isin(rows)].groupby(["row", "core"]):
        cell = rows.index(here["row"].iloc[0]), here["core"].iloc[0]
        ranks[cell] = text.shorten(",".join(map(str, here["rank"].unique())), 12)
        threads = here[["rank", "thread"]].values[:8]
        hover[cell] = "".join(f"<br>rank {rank}, thread {thread}" for rank, thread in threads)
    labels = [
        figures.label(hosts["host"][row], 30) + (f" and {alike - 1:,} like it" if alike > 1 else "")
        for row, alike in drawn.items()
    ]
    omitted = len(hosts) - sum(drawn.values())
    figure = figures.figure(
        go.Heatmap(
            z=np.where(states[rows] < 0, np.nan, states[rows]),
            zmin=IDLE,
            zmax=SHARED,
            colorscale=[[state / SHARED, colour] for state, colour in enumerate(STATES.values())],
            showscale=False,
            text=ranks.tolist(),
            texttemplate="%{text}" if cores <= 64 else "",
            customdata=hover.tolist(),
            hovertemplate="core %{x}%{customdata}<extra></extra>",
            hoverongaps=False,
            xgap=2,
            ygap=2,
        ),
        height=130 + 34 * len(rows),
        showlegend=True,
        xaxis=figures.whole_number_axis(
            "core" + (f" ({text.plural(omitted, 'more host')} not shown)" if omitted else ""), cores
        ),
        yaxis=figures.named_axis(labels),
    )
    for name, colour in STATES.items():
        figure.add_bar(x=[None], y=[None], name=name, marker_color=colour)
    return figure


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if finding.kind in ("cpu_shortage", "shared_cores", "unbound_ranks", "numa_span"):
        yield Lead("Ranks on cores", "placement")


GUIDE = """A row for each host and a box for each core, with the rank that ran there. Ranks run best
with a core of their own that they never leave."""
SECTION = Section([Part("Ranks on cores", GUIDE, placement)], leads=_leads)

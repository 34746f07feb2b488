"""How each rank spent its time, whom it waited for, and where it was if it did not finish."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import pandas as pd
import plotly.graph_objects as go

from .. import figures, overview, paths, places, samples, text
from ..figures import RankBins
from ..listings import NOTICEABLE_SHARE, Field, Listing, index
from ..overview import Finding
from ..sums import sum_by
from ..tables import Tables
from .calls import has_file_bytes
from .section import BYTES, UNEVEN_KINDS, Lead, Part, Scope, Section

LAYERS = {
    "outside": ("outside MPI", figures.BLUE),
    "upc": ("in UPC calls", figures.ACTIVITIES["upc"]),
    "waiting": ("in MPI, waiting for late ranks (estimated)", figures.RED),
    "unfinished": ("in an MPI call that had not returned", figures.INK),
    "mpi": ("other time in MPI", figures.ORANGE),
}
WAIT_DOUBTS = {
    "partial": "a lower bound",
    "overrated": "maybe too high",
    "disturbed": "skewed by a lack of CPUs",
}


def _upc_time(profile: Tables) -> pd.Series[float]:
    """By rank, that of the thread which has most."""
    if not (upc := profile.functions_with["upc"] - profile.functions_with["mpi"]):
        return pd.Series(dtype=float)
    pieces = profile.scan("calls", ["rank", "thread", "function", "time"])
    calls = pd.concat(piece[piece["function"].isin(upc)] for piece in pieces)
    return calls.groupby(["rank", "thread"])["time"].sum().groupby("rank").max()


def _time_parts(profile: Tables) -> pd.DataFrame:
    """Each rank's wall time, split into LAYERS. A layer that no rank has is NaN."""
    ranks = profile.ranks
    mpi = ranks["thread_mpi_time"]
    unfinished = ranks["current_time"].where(ranks["current_site"] != "").clip(upper=mpi)
    waiting = ranks["wait_time"].clip(upper=mpi - unfinished.fillna(0))
    known = pd.DataFrame({"waiting": waiting, "unfinished": unfinished})
    known = known.fillna({name: 0 for name in known if known[name].notna().any()})
    outside = ranks["wall_time"] - mpi
    upc = ranks["rank"].map(_upc_time(profile)).clip(upper=outside)
    return known.assign(outside=outside - upc.fillna(0), upc=upc, mpi=mpi - known.sum(axis=1))


def _outside_shares(profile: Tables) -> pd.DataFrame:
    """How each rank's main thread spent its time outside MPI and UPC, by activity."""
    rows = pd.concat(profile.scan("activities", ["rank", "activity", "time"], {"thread": 0}))
    times = rows.pivot(index="rank", columns="activity", values="time")
    times = times.reindex(index=profile.ranks["rank"], columns=list(figures.ACTIVITIES))
    times = times.fillna(0).set_axis(profile.ranks.index)
    mpi_files = (profile.ranks["thread_mpi_time"] - times["mpi"]).clip(lower=0)
    times = times.assign(io=(times["io"] - mpi_files).clip(lower=0)).drop(columns=["mpi", "upc"])
    return times.div(times.sum(axis=1), axis=0).fillna(0)


def _layers(profile: Tables) -> tuple[pd.DataFrame, dict[str, tuple[str, str]]]:
    """The ranks' times, and the name and colour of each column that is drawn."""
    parts = _time_parts(profile)
    if not overview.has_activities(profile):
        return parts, LAYERS
    split = _outside_shares(profile).mul(parts["outside"], axis=0)
    labels = dict(profile.activity_totals[["activity", "label"]].values)
    seen = (split.max() >= NOTICEABLE_SHARE * profile.meta["wall_time"]).to_dict()
    layers = {
        name: (figures.label(labels.get(name, name)), colour)
        for name, colour in figures.ACTIVITIES.items()
        if seen.get(name)
    }
    layers |= {name: LAYERS[name] for name in LAYERS if name != "outside"}
    if any("partial" in marks for marks in set(profile.ranks.get("wait_quality", ()))):
        layers["waiting"] = "in MPI, waiting for late ranks (at least)", figures.RED
    return parts.join(split), layers


def ranks(profile: Tables) -> go.Figure:
    """Each rank's time by activity, and the part of MPI's spent waiting for other ranks."""
    ranks, bins = profile.ranks, RankBins(profile)
    parts, layers = _layers(profile)
    groups = parts.groupby(bins.of(ranks["rank"]))
    means = groups.mean()
    shared = {
        "x": bins.centres[means.index],
        "customdata": [bins.names[index] for index in means.index],
        "hovertemplate": "%{customdata}: %{y:.3s}s",
    }
    figure = figures.figure(
        *(
            go.Bar(y=means[part], name=name, marker_color=colour, width=bins.width * 0.85, **shared)
            for part, (name, colour) in layers.items()
            if parts[part].notna().any()
        ),
        barmode="stack",
        xaxis=bins.axis(),
        yaxis={"title": "seconds" + (", mean of the group" if bins.width > 1 else "")},
        legend_traceorder="normal",
    )
    if bins.width > 1:  # a mean would hide one straggler
        figure.add_scatter(
            y=groups["outside"].max(),
            name="most time outside MPI on one rank",
            mode="markers",
            marker={"color": figures.INK, "size": 4},
            **shared,
        )
        busiest = parts["outside"].to_numpy().argmax()
        rank = ranks["rank"].iloc[busiest]
        figure.add_annotation(
            x=bins.centres[rank // bins.width],
            y=parts["outside"].iloc[busiest],
            text=f"busiest: rank {rank}",
            bgcolor="white",
            ay=40,
        )
    elif len(ranks) < bins.ranks:
        for rank in sorted(set(range(bins.ranks)) - set(ranks["rank"])):
            figure.add_annotation(
                x=rank, y=0.5, yref="paper", text="no record", textangle=-90, showarrow=False
            )
    return figure


def _wait_doubts(quality: str) -> str:
    return ", ".join(WAIT_DOUBTS[word] for word in quality.split(",") if word in WAIT_DOUBTS)


def list_ranks(scope: Scope) -> Listing:
    place = "rank", "host", Field("CPUs", "cpuset"), "state"
    mpi = Field("in MPI", "mpi_time", text.seconds)
    waiting = Field("waiting (est.)", "wait_time", text.seconds)
    moved: Sequence[Field | str] = BYTES
    if has_file_bytes(scope.profile):
        moved = [*map(Field, ("sent or written", "received or read"), BYTES, [text.size] * 2)]
    fields = ["wall_time", mpi, waiting, *moved, Field("memory", "max_rss", text.size)]
    if any(map(_wait_doubts, set(scope.ranks.get("wait_quality", ())))):
        fields.insert(3, Field("which is", "wait_quality", _wait_doubts))
    return scope.listing("Ranks" if scope.rank is None else "Rank", scope.ranks, *place, *fields)


def list_positions(scope: Scope) -> Listing:
    rows = scope.profile.table("positions")
    if scope.rank is not None:
        own = scope.ranks[scope.ranks["state"] != "finalized"].drop(columns="quality")
        rows = own.rename(columns=lambda name: name.removeprefix("current_"))
        rows = rows.assign(ranks=rows["rank"].map(lambda rank: [rank]))
    rows = rows.assign(
        who=rows["ranks"].map(overview.some_ranks),
        call=rows["call"].replace("", "(outside MPI)"),
        region=rows["region"].map(paths.shown),
    )
    rows["site"] = rows["site"].replace(places.names(scope.profile))
    if "stack" in rows and rows["stack"].any():
        rows["last seen in"] = rows["stack"].map(samples.innermost)
        rows["site"] = rows["site"].where(rows["site"] != "", rows["line"])
    if "path" in rows and rows["path"].any():
        rows["file"] = rows["path"]
    call = Field("in call", "call"), "file", Field("with rank", "peer", index)
    length = Field("for", "time", text.seconds)
    return scope.listing(
        "Unfinished ranks", rows, "who", "state", *call, length, "site", "region", "last seen in"
    )


def list_waits(scope: Scope) -> Listing:
    keys = ["function", "site", "late_rank", "late_region", "late_site"]
    keys += ["relayed"] * ("relayed" in scope.profile.storage.column_names("waits"))
    pieces = scope.profile.scan("waits", [*keys, "wait_time", "quality"], rank=scope.rank)
    rows = sum_by(pieces, keys, ["wait_time"]).sort_values("wait_time", ascending=False)
    rows = rows[rows["wait_time"] > 0]
    sites = rows.groupby(keys[:2], sort=False)["wait_time"].transform("sum")
    rows = rows.assign(waited=sites / len(scope.ranks), blame=rows["wait_time"] / sites)
    rows = rows.drop_duplicates(keys[:2])
    if scope.top is not None:
        rows = rows[rows["waited"] >= NOTICEABLE_SHARE * scope.ranks["wall_time"].mean()]
    if any(doubts := [_wait_doubts(quality) for quality in rows.pop("quality")]):
        rows["which is"] = doubts
    blamed = zip(rows["late_rank"], rows["blame"])
    rows["mostly for"] = [f"rank {r} ({part:.0%})" if r >= 0 else "-" for r, part in blamed]
    if "relayed" in rows and (relayed := rows["relayed"] > 0).any():
        rows.loc[relayed, "mostly for"] += ", or one behind it"
    names = places.names(scope.profile)
    rows["place"] = [names.get(site, site) for site in rows["site"]]
    rows["which was held up in"] = [
        paths.shown(region, f"the code before the call at {names.get(site, site)}" if site else "")
        for region, site in zip(rows["late_region"], rows["late_site"])
    ]
    rows = rows.sort_values("waited", ascending=False)
    waited = Field("mean rank waited", "waited", text.seconds)
    cost = waited, "which is", "mostly for", "which was held up in"
    waits = scope.listing("Waiting{} (estimated)", rows, "function", Field("site", "place"), *cost)
    waits.empty = "next to none" if scope.ranks["wait_time"].notna().any() else "unavailable"
    return waits


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if finding.kind in (*UNEVEN_KINDS, "idle"):
        yield Lead("Time per rank", "ranks", is_main=finding.kind == "idle")
    if finding.site and finding.kind in (*UNEVEN_KINDS, "late_sender", "late_receiver"):
        sites = {"site": [finding.site], "late_site": [finding.site]}
        yield Lead("Who waits for whom", "ranks", list_waits, sites)


GUIDE = """A rank is one process of the job, and its bar is its main thread's time. Where a rank
spends longer outside MPI than the others, they usually spend the difference waiting for it."""
SECTION = Section(
    [Part("Time per rank", GUIDE, ranks, [list_waits])],
    [list_ranks, list_positions, list_waits],
    leads=_leads,
)

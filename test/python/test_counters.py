import pandas as pd
import pytest

import rankscope

# Rank 0 has two threads on host a; ranks 1 and 2 are on hosts a and b.
PLACES = {"rank": [0, 0, 1, 2], "thread": [0, 1, 0, 0], "core": [0, 1, 2, 0]}
BIG = 2**60 + 1  # no float holds it


@pytest.fixture(scope="module")
def profile(make):
    def rows(event, **columns):
        return pd.DataFrame({**PLACES, "event": event, "quality": "exact", **columns})

    patchy = ["estimated", "unavailable", "exact", "unavailable"]
    counters = [
        rows("INS", value=[BIG, 20, 30, 40]),
        rows("INS", value=[1, 2, 3, 4], region="solve"),
        rows("MISS", value=[5, -1, -1, -1], quality=patchy),
        rows("ENERGY", value=[7, 0, 0, 9]).iloc[[0, 3]],
    ]
    metrics = rows("IPC", numerator=[10, 20, 30, 40], denominator=[10, 5, 85, 0])
    path = make(
        walls=[1, 1, 1],
        ranks={"host": ["a", "a", "b"]},
        threads={**PLACES, "numa": [0, 0, 1, 0], "package": 0},
        counters=pd.concat(counters).sort_values("rank", ignore_index=True),
        metrics=metrics,
        events={"event": ["INS", "MISS", "IPC", "ENERGY"], "scope": ["thread"] * 3 + ["node"]},
    )
    return rankscope.load(path)


def of(totals, event, *columns):
    return totals[totals["event"] == event][list(columns)].values.tolist()


def test_counters_add_up_exactly_at_each_level(profile):
    assert of(profile.counters_by("host", ""), "INS", "host", "value") == [
        ["a", BIG + 50],
        ["b", 40],
    ]
    assert of(profile.counters_by(" NUMA", "solve"), "INS", "host", "numa", "value") == [
        ["a", 0, 3],
        ["a", 1, 3],
        ["b", 0, 4],
    ]
    assert len(of(profile.counters_by("core"), "INS", "value")) == 8


def test_an_event_of_the_node_counts_once(profile):
    assert of(profile.counters_by("host"), "ENERGY", "value", "scope") == [[7, "node"], [9, "node"]]


def test_a_derived_total_is_a_ratio_of_sums(profile):
    (first, second) = of(profile.metrics_by("host"), "IPC", "value", "quality")
    assert first == [0.6, "exact"]
    assert pd.isna(second[0])
    assert second[1] == "unavailable"


def test_what_is_unavailable_is_never_a_number(profile):
    values = profile.counters[profile.counters["event"] == "MISS"]["value"]
    assert (values.isna().sum(), values.sum()) == (2, 4)
    (first, second) = of(profile.counters_by("host"), "MISS", "value", "quality")
    assert first == [4, "estimated,partial"]
    assert pd.isna(second[0])
    assert second[1] == "unavailable"


def test_the_figure_marks_estimates(profile):
    bars = {bar.name: list(bar.y) for bar in profile.plot.counters(region="solve").data}
    assert bars == {"INS": [3, 3, 4]}
    assert profile.plot.counters("miss").data[0].name == "MISS (estimated,partial,unavailable)"


def test_a_run_without_counters_gives_empty_totals(real):
    plain = rankscope.load(real)
    assert plain.counters_by("core").empty
    assert plain.metrics_by("numa").empty
    with pytest.raises(ValueError, match="core, numa"):
        plain.counters_by("socket")

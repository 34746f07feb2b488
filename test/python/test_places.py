"""How reports name call sites and their callers."""

from types import SimpleNamespace

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from rankscope import places

FRAMES = st.sampled_from(
    [f"{name} at {site}" for name in ("f", "g" * 30) for site in ("a.so+0x1", "a.so+0x2", "a.c:1")]
)


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.sets(st.lists(FRAMES, min_size=1, max_size=5).map(" < ".join), min_size=1, max_size=6))
def test_the_callers_of_one_site_are_told_apart_however_narrow_the_column(chains):
    rows = pd.DataFrame({"function": "MPI_Send", "site": "a.c:9", "callers": sorted(chains)})
    profile = SimpleNamespace(tables=[])
    assert len(set(places.above(profile, rows, 20))) == len(chains)


def test_folded_stacks_have_the_recorded_callers(make, command):
    call = {"rank": 0, "region": "r", "function": "MPI_Send", "site": "a.c:9", "caller": "halo"}
    calls = [
        {**call, "callers": "operator/ at b.so+0x1 < main at a.c:2", "time": 2},
        {**call, "callers": "main at a.c:3", "time": 1},
    ]
    path = make([3], calls=calls, regions=[{"rank": 0, "path": "r", "time": 3}])
    assert command("export", path, "--format", "folded").out.splitlines() == [
        "hostile;r;main at a.c:2;operator/ at 0x1;halo at a.c:9;MPI_Send 2000000",
        "hostile;r;main at a.c:3;halo at a.c:9;MPI_Send 1000000",
    ]

import json
import sys

import pytest
from harness import ROOT

import rankscope

SCRIPT = [sys.executable, ROOT / "test/python/regions.py"]
PACKAGE = {"PYTHONPATH": str(ROOT / "python/src")}


def test_regions_nest_rightly_in_every_kind_of_function(job):
    result = job.run(SCRIPT, env={**PACKAGE, "LD_PRELOAD": job.build.preload})
    regions = result.profile.regions
    assert dict(zip(zip(regions["thread"], regions["path"]), regions["count"])) == {
        (0, "recursive"): 4,
        (0, "raises"): 1,
        (0, "nul\\x00 and \\udcff"): 1,
        (0, "generator"): 6,
        (0, "generator/cleanup"): 2,
        (0, "between"): 1,
        (0, "coroutine"): 4,
        (0, "coroutine/a"): 1,
        (0, "coroutine/b"): 1,
        (0, "stream"): 8,
        (0, "main"): 1,
        (1, "recursive"): 2,
    }
    assert result.warnings == []


@pytest.mark.sanitized
def test_blocks_that_span_an_await_or_yield_keep_their_own_time_and_place(job):
    script = [sys.executable, ROOT / "test/python/tasks.py"]
    result = job.run(script, env={**PACKAGE, "LD_PRELOAD": job.build.preload})
    assert result.warnings == []
    rows = result.profile.region_totals.set_index("path")
    overlapped = {"short": 1, "long": 2, "group": 1, "group/child": 2, "cancelled": 1}
    overlapped |= {"decorated": 4, "decorated/within": 2, "left": 1, "right": 1, "moved": 1}
    exact = {"short/parse": 1, "long/parse": 2, "group/child/parse": 2, "no await": 1}
    exact |= {"left/item": 1, "right/item": 1, "moved/item": 1, "consume": 2}
    exact |= {"wrapped": 1, "wrapped/body": 1, "waits": 1}
    assert rows["count"][rows.quality == "overlapped"].to_dict() == overlapped
    assert rows["count"][rows.quality == "exact"].to_dict() == exact
    times = rows.groupby("name").time.sum()
    for name, seconds in json.loads(result.stdout).items():
        assert times[name] >= 0.9 * seconds, name


def test_random_tasks_keep_every_entry_under_its_own_path(job):
    script = [sys.executable, ROOT / "test/python/random_tasks.py"]
    result = job.run(script, env={**PACKAGE, "LD_PRELOAD": job.build.preload})
    assert result.warnings == []
    rows = result.profile.regions.query("count > 0")
    assert dict(zip(rows.path, rows["count"])) == json.loads(result.stdout)


def test_without_the_library_nothing_happens(job):
    result = job.run(SCRIPT, env=PACKAGE)
    assert (result.stdout, result.stderr, result.files) == ("", "", [])


def test_a_decorator_without_a_name_says_so():
    with pytest.raises(TypeError, match="needs a name"):
        rankscope.region(print)

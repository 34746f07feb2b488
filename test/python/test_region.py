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


def test_without_the_library_nothing_happens(job):
    result = job.run(SCRIPT, env=PACKAGE)
    assert (result.stdout, result.stderr, result.files) == ("", "", [])


def test_a_decorator_without_a_name_says_so():
    with pytest.raises(TypeError, match="needs a name"):
        rankscope.region(print)

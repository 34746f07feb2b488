"""These tests use what ./run test packages has made, from outside the checkout."""

import os
from pathlib import Path

import pytest
from harness import ROOT

import rankscope


@pytest.fixture(scope="session")
def made():
    """made("*.deb") is the one such package."""
    directory = os.environ.get("PACKAGE_DIRECTORY")
    if not directory:
        pytest.skip("no packages were made; './run test packages' makes them")

    def find(pattern):
        (file,) = Path(directory).glob(pattern)
        return file

    return find


@pytest.fixture(scope="session")
def lmod(made):
    return os.environ.get("LMOD_CMD") or pytest.skip("Lmod is not installed: LMOD_CMD is not set")


@pytest.fixture
def example(job):
    """Shell code that builds and profiles the example with the Rankscope that is on the path."""
    source = job.directory / "halo.c"
    source.write_text((ROOT / "examples/halo.c").read_text())
    launcher = " ".join(map(str, job.mpi_command("rankscope-run", preload=False)))
    return f"""
        {job.build.mpicc} -g halo.c -o halo $(pkg-config --cflags --libs rankscope) -lm
        {launcher} -o halo.h5 ./halo 10
    """


@pytest.fixture
def check_example():
    def check(result):
        profile = result.profile
        assert profile.meta["complete"] and result.warnings == []
        assert profile.meta["version"] == rankscope.__version__
        assert len(profile.regions) and profile.pairs.bytes.sum() > 0
        assert profile.calls.site.str.startswith("halo.c:").all()

    return check

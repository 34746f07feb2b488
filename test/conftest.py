"""Fixtures for tests that run real programs against a build."""

import os
import shutil
from pathlib import Path

import pytest
from harness import Build, Job

# These take longest, or mostly wait. Started last, they would run alone on an idle machine.
FIRST_FILES = [
    "test/slurm/test_user.py",
    "test/install/test_minimal_build.py",
    "test/source/test_new_source.py",
    "test/mpi/test_bytes.py",
    "test/mpi/test_nodes.py",
    "test/slurm/test_site.py",
    "test/survival/test_endings.py",
    "test/survival/test_fuzz.py",
    "test/install/test_prefix.py",
    "test/install/test_python_package.py",
    "test/python/test_page.py",
    "test/trace/test_window.py",
]


def pytest_addoption(parser):
    parser.addoption("--build", default="build", help="the CMake build directory to test")
    parser.addoption("--mpicc", help="the compiler of another MPI that the build is to serve")
    parser.addoption("--slurm", help="the prefix of a Slurm to use in place of the system's")
    parser.addoption("--upc", help="Clang UPC's compiler")
    parser.addoption("--upc-headers", help="the directory of its gasp_upc.h and pupc.h")
    parser.addoption("--ranks", type=int, default=128, help="how many run on the 8 fake nodes")
    parser.addoption("--python", action="append", help="an interpreter for test/cpython")
    parser.addoption("--petsc", help="the prefix of a PETSc with PerfStubs, and of its MPI")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(FIRST_FILES)}
    items.sort(key=lambda item: places.get(item.nodeid.partition("::")[0], len(places)))


@pytest.fixture(scope="session")
def build(request, tmp_path_factory):
    """The build under test, with its MPI."""
    directory, mpicc, slurm = map(request.config.getoption, ["--build", "--mpicc", "--slurm"])
    return Build(Path(directory), tmp_path_factory.mktemp("programs"), mpicc, slurm)


@pytest.fixture
def job(build, tmp_path):
    """Runs programs in an empty directory, with a spool of their own."""
    return Job(build, tmp_path)


@pytest.fixture(scope="module")
def module_job(build, tmp_path_factory):
    """As job, for one run that several tests examine."""
    return Job(build, tmp_path_factory.mktemp("job"))


@pytest.fixture(scope="session")
def require():
    """require("lmp") gives a program's path, or skips the test with the reason."""

    def find(program):
        path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin:/sbin")
        return path or pytest.skip(f"{program} is not installed")

    return find

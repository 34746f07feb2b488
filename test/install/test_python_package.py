"""The Python package, installed as users install it. Its dependencies are this environment's."""

import shutil
import sys

import pytest
from harness import ROOT

PIP = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation"]


@pytest.fixture(scope="module")
def profile_file(build, module_job):
    return module_job.mpirun(build.compile("test/mpi/programs/ring.c")).files[0]


@pytest.fixture
def checkout(job):
    """A copy, since building leaves files in the source tree."""
    products = shutil.ignore_patterns("build", "dist", "*.egg-info", "__pycache__", "*.so")
    shutil.copytree(ROOT / "python", job.directory / "checkout/python", ignore=products)
    return job.directory / "checkout"


def install_and_use(job, requirement, profile_file):
    site = job.directory / "site"
    job.run([*PIP, "--target", site, requirement])
    search = {"PYTHONPATH": str(site)}
    origin = job.run([sys.executable, "-c", "import rankscope; print(rankscope.__file__)"], search)
    assert origin.stdout.startswith(str(site))
    command = [site / "bin/rankscope", "report", profile_file]
    assert "MPI_Allreduce" in job.run(command, search).stdout
    job.run([*command, "--html", "page.html"], search)
    assert "MPI_Allreduce" in (job.directory / "page.html").read_text()


def test_from_a_wheel_built_from_the_source_archive(job, checkout, profile_file):
    job.run([sys.executable, "-m", "build", "--no-isolation", "-o", "dist", checkout / "python"])
    (wheel,) = job.directory.glob("dist/*.whl")
    install_and_use(job, wheel, profile_file)


def test_from_a_git_url(job, checkout, profile_file, require):
    git = [require("git"), "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add the package"]):
        job.run([*git, *words])
    install_and_use(job, f"git+{checkout.as_uri()}#subdirectory=python", profile_file)

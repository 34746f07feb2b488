# Spack itself could not be run where this was written, so this recipe has never been built. A test
# only holds its dependencies against pyproject.toml. It builds the checkout that it is in.

from pathlib import Path

from spack.package import depends_on, license, version
from spack_repo.builtin.build_systems.python import PythonPackage


class PyRankscope(PythonPackage):
    """Reads, reports and compares the profiles of Rankscope, an MPI profiler."""

    git = Path(__file__).resolve().parents[6].as_uri()
    build_directory = "python"

    license("BSD-3-Clause")

    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("py-setuptools@77:", type="build")

    depends_on("python@3.9:", type=("build", "link", "run"))
    depends_on("py-h5py@3.7:", type=("build", "run"))
    depends_on("py-jinja2@3.0:", type=("build", "run"))
    depends_on("py-numpy@1.22:", type=("build", "run"))
    depends_on("py-pandas@1.5:", type=("build", "run"))
    depends_on("py-plotly@5.13:", type=("build", "run"))
    depends_on("py-tqdm@4.60:", type=("build", "run"))
    depends_on("py-wcwidth@0.2:", type=("build", "run"))

"""The wheel, where there is no compiler. Its dependencies are this environment's."""

import subprocess
import sys

import rankscope


def test_whatif_needs_no_compiler(build, job, made):
    wheel = made(f"rankscope-{rankscope.__version__}-cp39-abi3-*manylinux*.whl")
    site = job.directory / "site"
    bare = {"PATH": "", "PYTHONPATH": str(site)}
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    job.run([*pip, "--target", site, wheel], bare)
    origin = job.run([sys.executable, "-c", "import rankscope; print(rankscope.__file__)"], bare)
    assert origin.stdout.startswith(str(site))
    (loops,) = site.rglob("*.so")
    assert "PATH" not in subprocess.check_output(["readelf", "--dynamic", loops], text=True)

    (profile,) = job.mpirun(build.directory / "examples/halo", 20, TRACE="on").files
    command = site / "bin/rankscope"
    prediction = job.run([command, "whatif", profile], bare).stdout
    assert prediction.startswith("Replayed") and "diffuse" in prediction
    job.run([command, "report", profile, "--html", "page.html"], bare)
    assert "MPI_Allreduce" in (job.directory / "page.html").read_text()

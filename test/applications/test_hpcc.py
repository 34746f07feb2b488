"""Unmodified HPC Challenge, which polls, cancels and makes many communicators."""

import re
from pathlib import Path

import pytest
from harness import point_to_point_balance, totals

EXAMPLE = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
RESULTS = r"^(?:Success|HPL_[RX]normI|PTRANS_residual|MPIFFT_maxErr|MPIRandomAccess_Errors)=.*"


def test_results_are_unchanged_and_the_bytes_balance(job, require):
    if not EXAMPLE.exists():
        pytest.skip("hpcc's example input is not installed")
    smaller = re.sub(r"^\d+ +Ns", "200 Ns", EXAMPLE.read_text(), flags=re.MULTILINE)
    (job.directory / "hpccinf.txt").write_text(smaller)
    report = job.directory / "hpccoutf.txt"
    job.mpirun(require("hpcc"), ranks=4, preload=False)
    bare = re.findall(RESULTS, report.read_text(), re.MULTILINE)
    report.unlink()
    result = job.mpirun(require("hpcc"), ranks=4)
    assert re.findall(RESULTS, report.read_text(), re.MULTILINE) == bare
    assert "Success=1" in bare and len(bare) == 6 and result.warnings == []

    sums = totals(result.profile.calls, "function")
    assert sums["MPI_Testany"][0] > 1000 and sums["MPI_Cancel"][0] > 0
    sent, received, carried = point_to_point_balance(result.profile)
    assert sent == received == carried > 0

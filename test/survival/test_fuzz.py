"""A short, seeded run of the fuzzer, from real records. FUZZ_SECONDS makes it a long one."""

import os
import struct
import subprocess
from pathlib import Path

import pytest
from harness import ROOT
from survival import stuck

USED_OFFSET = 16


def build_fuzzer(build, clang):
    runtime = subprocess.check_output([clang, "--print-resource-dir"], text=True).strip()
    if not list(Path(runtime).glob("lib/*/libclang_rt.fuzzer*")):
        pytest.skip("Clang's libFuzzer is not installed")
    directory = build.directory / "fuzz"
    configure = ["cmake", "-S", ROOT, "-B", directory, f"-DCMAKE_C_COMPILER={clang}"]
    configure += ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_FLAGS=-gline-tables-only"]
    configure += ["-DCMAKE_Fortran_COMPILER=", f"-DMPI_C_COMPILER={build.mpicc}"]
    configure += ["-DRANKSCOPE_SANITIZE=address,undefined,fuzzer-no-link"]
    subprocess.run(configure, check=True)
    subprocess.run(["cmake", "--build", directory, "-j2", "-t", "fuzz_collect"], check=True)
    return directory / "bin/fuzz_collect"


def take_records(job):
    records = []
    for path in job.records:
        data = path.read_bytes()
        records.append(data[: struct.unpack_from("=Q", data, USED_OFFSET)[0]])
        path.unlink()
    return records


def write_seeds(job, corpus):
    """Of a killed run and of a finished one with every feature on: a record, and a bundle."""
    with stuck.hung(job, "sigkill", ranks=2) as launcher:
        stuck.kill(job, launcher)
    killed = take_records(job)
    everything = {"TRACE": "on", "TRACE_EVENTS": 100, "EVENTS": "default", "CALLERS": 2}
    job.mpirun(stuck.program(job.build), TIMEOUT=0, **everything)
    corpus.mkdir()
    for name, records in (("killed", killed), ("finished", take_records(job))):
        (corpus / name).write_bytes(records[0])
        bundle = b"".join(struct.pack("=Q", len(record)) + record for record in records)
        (corpus / f"{name}-bundle").write_bytes(bundle)


def test_no_input_harms_the_collector(job, require):
    fuzzer = build_fuzzer(job.build, require("clang"))
    write_seeds(job, job.directory / "corpus")
    seconds = os.environ.get("FUZZ_SECONDS")
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", "-runs=100"]
    command = [fuzzer, *length, "-timeout=30", "-close_fd_mask=3", "corpus"]
    result = job.run(command, env={"ASAN_OPTIONS": ""}, timeout=None)
    assert "DONE" in result.stderr and result.files, "no input reached the merge"

"""The clock on AArch64, cross-compiled and run under qemu-user."""

from harness import ROOT


def test_the_counter_keeps_time(job, require):
    sources = [ROOT / name for name in ("test/core/clock.c", "core/clock.c", "base/proc.c")]
    compiler = require("aarch64-linux-gnu-gcc")
    job.run([compiler, "-O2", "-static", "-D_GNU_SOURCE", f"-I{ROOT}", *sources, "-o", "clock"])
    assert job.run([require("qemu-aarch64"), "./clock"]).stdout == "counter\n"

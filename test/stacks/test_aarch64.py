"""The timers and the unwinder on AArch64, cross-compiled and run under qemu-user."""

from harness import ROOT


def test_hard_stacks_are_walked(job, require):
    compiler, qemu = require("aarch64-linux-gnu-gcc"), require("qemu-aarch64")
    flags = ["-D_GNU_SOURCE", f"-I{ROOT}", f"-I{job.build.directory}", "-ffunction-sections"]
    flags += ["-fdata-sections", '-DRS_INSTALLED_LIBRARY_DIRECTORY=""']
    for pattern in ("base/*", "core/*", "core/python/*", "sources/stacks/*", "test/stacks/qemu"):
        parts = list(ROOT.glob(f"{pattern}.c"))
        job.run([compiler, *flags, "-c", *parts])
        job.run(["ar", "qc", "parts.a", *(f"{part.stem}.o" for part in parts)])
    flags += ["-O2", "-fomit-frame-pointer", "-mbranch-protection=standard", "-pthread"]
    flags += ["-Wl,--wrap=open,--wrap=process_vm_readv,--gc-sections"]
    job.run([compiler, *flags, ROOT / "test/stacks/walks.c", "parts.a", "-lm", "-o", "walks"])
    result = job.run(
        [qemu, "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu", "./walks"]
    )
    assert "too_deep" in result.stdout

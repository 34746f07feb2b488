"""Boots an emulated AArch64 node without a network, runs jobs in it, and brings their files out."""

import base64
import io
import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from typing import NamedTuple

from harness import ROOT, Result

# An instruction takes a cycle and a nanosecond, however busy the host is. With several CPUs, each
# counts the others' turns too.
MACHINE = "-M virt -cpu cortex-a57,pmu=on -icount shift=0,sleep=off -m 1G -nic none"

PROFILE = """set -e
export PATH=/bin:/usr/bin:/rankscope/bin:/programs
export OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive UCX_TLS=self,sm HWLOC_COMPONENTS=-linuxio
launch() { mpiexec.hydra -launcher fork -hosts 127.0.0.1 -iface lo "$@"; }
"""


class Job(NamedTuple):
    """Shell commands for a user other than root. `launch` is mpiexec."""

    commands: str
    paranoid: int = 2
    as_root: str = ""


class Guest:
    def __init__(self, build, scratch):
        self.build, self.debian = build, build / "debian"
        self.scratch, self.tree = scratch, scratch / "tree"
        for folder in ("bin", "lib"):
            ignored = shutil.ignore_patterns("*.a", "cmake", "pkgconfig")
            copy = self.tree / "rankscope" / folder
            shutil.copytree(build / folder, copy, symlinks=True, ignore=ignored)
        self.add(ROOT / "test/arm/init.sh", "init")
        self.add(next(self.debian.glob("**/bin/busybox")), "bin/busybox")
        for program in ("mpiexec.hydra", "hydra_pmi_proxy"):
            self.add(self.debian / "usr/bin" / program, f"usr/bin/{program}")
        # PAPI is neither where the build saw it, nor under its full name.
        self.add(self.library("libpapi.so"), "lib/libpapi.so.7.9")

    def add(self, source, name):
        (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, self.tree / name)
        (self.tree / name).chmod(0o755)

    def library(self, name):
        folders = ("usr/lib/aarch64-linux-gnu", "lib/aarch64-linux-gnu")
        return next((path for f in folders if (path := self.debian / f / name).exists()), None)

    def compile(self, name, *sources, flags=()):
        """A program for the jobs' path."""
        (self.tree / "programs").mkdir(exist_ok=True)
        files = [ROOT / source for source in (*sources, "test/arm/doze.c")]
        command = [self.debian / "mpicc", "-g", "-D_GNU_SOURCE=", "-w", *files, *flags]
        command += [f"-I{folder}" for folder in (ROOT, ROOT / "include", self.build / "include")]
        command += [f"-L{self.build}/lib", "-Wl,-rpath,/rankscope/lib,--no-as-needed"]
        command += ["-lrankscope", "-o", self.tree / "programs" / name]
        subprocess.run(command, check=True)

    def add_needed_libraries(self):
        files = [path for path in self.tree.rglob("*") if path.is_file()]
        while files:
            said = subprocess.run(["readelf", "-d", *files], capture_output=True, text=True).stdout
            files = []
            for name in {"libgcc_s.so.1", *re.findall(r"Shared library: \[(.*)\]", said)}:
                if self.library(name) and not (self.tree / "lib" / name).exists():
                    self.add(self.library(name), f"lib/{name}")
                    files.append(self.tree / "lib" / name)

    def boot(self, jobs, machine=()):
        """Runs the jobs in the order of their names, and gives a Result for each."""
        self.add_needed_libraries()
        for name, job in jobs.items():
            folder = self.tree / "jobs" / name
            folder.mkdir(parents=True)
            paranoid = f"echo {job.paranoid} >/proc/sys/kernel/perf_event_paranoid"
            (folder / "as_root").write_text(f"set -e\n{paranoid}\n{job.as_root}\n")
            (folder / "as_user").write_text(f"{PROFILE}{job.commands}\n")
        pack = "chmod -R a+rX . && find . | cpio -o -H newc -R 0:0 --quiet >../initrd"
        subprocess.run(pack, shell=True, check=True, cwd=self.tree)
        command = ["qemu-system-aarch64", *MACHINE.split(), *machine]
        command += ["-display", "none", "-monitor", "none", "-no-reboot"]
        command += ["-kernel", next(self.debian.glob("boot/vmlinuz*")), "-initrd", "initrd"]
        command += ["-append", "console=ttyAMA0 quiet panic=-1 cryptomgr.notests"]
        command += ["-serial", "file:console"]
        subprocess.run(command, check=True, cwd=self.scratch, timeout=1500)
        shutil.rmtree(self.tree)
        (self.scratch / "initrd").unlink()

        console = (self.scratch / "console").read_text(errors="replace")
        packed = re.search(r"^RESULTS$(.*)^END$", console, re.M | re.S)
        assert packed, console
        with tarfile.open(fileobj=io.BytesIO(base64.b64decode(packed[1]))) as archive:
            archive.extractall(self.scratch / "work")
        return {name: result_in(self.scratch / "work" / name) for name in jobs}


def result_in(folder: Path):
    status, stdout, stderr = ((folder / n).read_text() for n in ("status", "stdout", "stderr"))
    return Result(int(status), stdout, stderr, folder)


def ended_well(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result

"""Sampled stacks, by perf events and by CPU timers: how right their shares are, and their cost."""

import contextlib
import re
import shlex
import shutil
import time
from collections import Counter
from pathlib import Path
from statistics import median

from figures import arguments, figure, heading, scratch_job
from stacks import sampling
from stacks.sampling import COMPUTE, CUT, WAYS, samples, share

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
HIGH_RATES = {"perf": 1000, "timer": 200}
PLANTED = {"half": 0.5, "third": 0.3, "fifth": 0.2}


def start(job, way, *words, **settings):
    for record in job.records:
        record.unlink()
    return job.start(sampling.command_for(job, way, *words), TIMEOUT=0, **settings)


def sample(job, way, *words, **settings):
    result = job.finish(start(job, way, *words, **settings), timeout=600)
    return result, sampling.read(job)[0]


def planted(job, way):
    def show(name, counts):
        def found(function):
            return share(counts, lambda count: {function, f"{function}_"} & set(count.stack))

        error = max(abs(found(function) - part) for function, part in PLANTED.items())
        note = f"{samples(counts)} samples, {share(counts, lambda c: c.flags & CUT):.1%} cut"
        figure(f"{name}, largest error", 100 * error, "points", 3, note)

    rate = HIGH_RATES[way]
    for language in ("f90", "cpp", "c"):
        flags = ["-O2"] + ["-fno-inline", "-fno-ipa-icf"] * (language == "f90")
        program = job.build.compile(f"test/stacks/planted.{language}", *flags)
        show(f"planted.{language}", sample(job, way, program, 2050 / rate, STACKS=rate)[1].counts)
    show("paced by the clock at 10 ms", sample(job, way, program, 20, 10)[1].counts)


def own_threads_share(process):
    """The percentage of a rank's CPU time that Rankscope's threads take, once it is under way."""
    readings = []
    while process.poll() is None:
        with contextlib.suppress(OSError, IndexError):
            child = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()[0]
            times = Counter()
            for task in Path(f"/proc/{child}/task").iterdir():
                is_ours = (task / "comm").read_text() == "rankscope\n"
                times[is_ours] += int((task / "schedstat").read_text().split()[0])
            readings += [times] * bool(times[True])
        time.sleep(0.25)
    return 100 * (readings[-1][True] - readings[0][True]) / (readings[-1] - readings[0]).total()


def lammps(job, way):
    text = re.sub(r"^run\s.*", "run 5000", MELT.read_text(), flags=re.MULTILINE)
    (job.directory / "in.melt").write_text(text)
    words = ["time", "-o", "peak", "-f", "%M", "lmp", "-in", "in.melt", "-log", "none"]
    spinner = job.build.compile("test/bench/interruptions.c", "-O2", "-D_GNU_SOURCE")
    thread, peak, lost = {}, {}, {}
    for setting in ("off", "on"):
        # At a high rate, so that the cost stands out from the machine's own interrupts.
        rate = HIGH_RATES[way]
        runs = (sample(job, way, spinner, STACKS=rate * (setting == "on"))[0] for _ in range(5))
        lost[setting] = median(float(result.stdout) for result in runs) * 100 / rate
        sample(job, way, *words, STACKS=setting)
        peak[setting] = int((job.directory / "peak").read_text()) / 1024
        process = start(job, way, *words[5:], STACKS=setting)
        thread[setting] = own_threads_share(process)
        table = job.finish(process).stdout
    counts = sampling.read(job, way)[0].counts
    for section, name in (("Pair", "PairLJCut::compute"), ("Neigh", "Neighbor::build")):
        theirs = float(re.search(rf"^{section} .*\| *([\d.]+)$", table, re.MULTILINE)[1])
        ours = 100 * share(counts, lambda count, name=name: f"LAMMPS_NS::{name}" in count.stack)
        note = f"{ours:.1f}% against {theirs:.1f}%"
        figure(f"LAMMPS, {name} against its table", abs(ours - theirs), "points", 5, note)
    cut = 100 * share(counts, lambda count: count.flags & CUT)
    figure("LAMMPS, cut stacks", cut, "%", 1, f"of {samples(counts)}")
    unwinding, taking = thread["on"] - thread["off"], lost["on"] - lost["off"]
    note = f"{unwinding:.2f} to unwind, {taking:.2f} to interrupt a spinning thread"
    figure("LAMMPS, CPU time", unwinding + taking, "%", 0.5, note)
    figure("LAMMPS, peak memory", peak["on"] - peak["off"], "MB", 2)


def gromacs(job):
    (job.directory / "water.top").write_text(
        '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spc.itp"\n'
        "[ system ]\nwater\n[ molecules ]\n"
    )
    (job.directory / "water.mdp").write_text("nsteps = 3000\ncoulombtype = PME\n")
    job.run(shlex.split("gmx_mpi solvate -cs spc216 -box 3 -o water -p water"))
    job.run(shlex.split("gmx_mpi grompp -f water -c water -p water -o water"))
    return shlex.split("gmx_mpi -nobackup mdrun -s water -ntomp 1 -pin off")


def against_perf(job, way, words):
    """Both watch the same run. On one rank, little of it is within wrapped calls."""
    perf = shlex.split("perf record -q -N -m16 -F 499 -e cpu-clock:u -o perf.data")
    command = sampling.command_for(job, way, *words, over=perf)
    for record in job.records:
        record.unlink()
    job.run(command, TIMEOUT=0, STACKS=200, timeout=600)
    counts = [count for count in sampling.read(job, way)[0].counts if count.activity == COMPUTE]
    lines = job.run(["perf", "script", "-f", "-F", "ip,dso"]).stdout.splitlines()
    theirs = Counter(Path(line.rpartition("(")[2].rstrip(")")).name for line in lines)
    for name, count in theirs.most_common(4):
        ours = 100 * share(counts, lambda count, name=name: count.modules[:1] == [name])
        part = 100 * count / theirs.total()
        note = f"{ours:.1f}% against {part:.1f}%"
        figure(f"{Path(words[0]).name}, {name[:30]}", abs(ours - part), "points", 5, note)
    cut = 100 * share(counts, lambda count: count.flags & CUT)
    figure(f"{Path(words[0]).name}, cut stacks", cut, "%", note=f"of {samples(counts)}")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["planted", "lammps", "gromacs"])
    parser.add_argument("--program", type=shlex.split, help="only compare this command with perf")
    options = parser.parse_args()
    with scratch_job(options.build) as job:
        for way in WAYS:
            heading(f"Sampling by {'perf events' if way == 'perf' else 'CPU timers'}")
            if options.program:
                against_perf(job, way, options.program)
                continue
            for name, needs, run in (
                ("planted", [], planted),
                ("lammps", ["lmp", "time"], lammps),
                ("gromacs", ["gmx_mpi", "perf"], lambda j, w: against_perf(j, w, gromacs(j))),
            ):
                if not all(map(shutil.which, needs)):
                    print(f"  skipped: {name} needs {' and '.join(needs)}")
                elif options.only in (None, name):
                    run(job, way)


if __name__ == "__main__":
    main()

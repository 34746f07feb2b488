"""Debian's programs with known problems, each with its healthy twin and the right diagnosis."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

SCRIPTS = Path(__file__).with_name("diagnosis")
EXAMPLES = Path("/usr/share/lammps/examples")


@dataclass(frozen=True)
class Run:
    words: tuple
    ranks: int = 2
    threads: int = 1  # of a rank
    env: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    name: str
    run: Run
    twin: Run | None = None
    kinds: tuple = ()  # of which the first finding must be one; empty if there must be none
    says: tuple = ()  # patterns that the first finding must match
    shows: tuple = ()  # patterns that the summary must match
    columns: dict = field(default_factory=dict)  # patterns for its other columns
    twin_is_fix: bool = False


def lammps(name, *words, **options):
    return Run(("lmp", "-in", f"in.{name}", "-log", "none", *words), **options)


def gromacs(*words, steps=200, ranks=2, threads=1):
    common = ("gmx_mpi", "mdrun", "-ntomp", str(threads), "-nsteps", str(steps))
    return Run((*common, *words), ranks, threads, {"GMX_MAXBACKUP": "-1"})


def python(script, *words, **env):
    # Debian's Python packages serve Debian's interpreter.
    return Run(("/usr/bin/python3", SCRIPTS / script, *words), env=env)


def directory(pattern):
    return str(next(Path("/usr/lib").glob(pattern), "missing"))


DROP = ("-var", "x", "250", "-var", "y", "100", "-var", "d", "100")
PETSC = directory("petscdir/*/*real/lib/python3/dist-packages")

CASES = [
    Case(
        "dump",
        lammps("dump"),
        lammps("box"),
        ("output_cost",),
        (r"dump\.melt", "Dump::write", "formatting text"),
        columns={"function": "Dump::write$", "path": r"/dump\.melt$"},
        twin_is_fix=True,
    ),
    Case(
        "balance",
        lammps("unbalanced", *DROP),
        lammps("balanced", *DROP),
        ("straggler",),
        ("PairLJCut::compute",),
        twin_is_fix=True,
    ),
    Case(
        "many_ranks",
        lammps("melt", ranks=4),
        lammps("melt"),
        ("cpu_shortage",),
        ("4 ranks for 2 CPUs",),
        twin_is_fix=True,
    ),
    Case("pme", gromacs("-npme", "1", "-notunepme"), gromacs(), ("role_imbalance",)),
    Case(
        "many_threads",
        gromacs(steps=40, threads=2),
        gromacs(steps=40),
        ("cpu_shortage",),
        ("4 busy threads for 2 CPUs",),
        twin_is_fix=True,
    ),
    Case(
        "openmp",
        gromacs(ranks=1, threads=2),
        shows=("OpenMP efficiency", "serial share", "Parallel regions", "dispatchNonbonded"),
    ),
    Case(
        "petsc",
        python("conjugate_gradients.py", "-log_view", PYTHONPATH=PETSC),
        shows=("MatMult", "VecTDot"),
    ),
    Case(
        "savetxt",
        python("save_array.py", "text"),
        python("save_array.py", "binary"),
        ("output_cost",),
        (r"save_array\.py:\d+", r"field\.txt"),
        columns={"site": r"^save_array\.py:\d+$", "path": r"/field\.txt$"},
        twin_is_fix=True,
    ),
    Case("sleep", python("sleep.py", "4"), python("sleep.py", "0"), ("idle",), twin_is_fix=True),
    Case(
        "synced_writes",
        python("synced_writes.py", "1500"),
        python("synced_writes.py", "1"),
        ("small_io",),
        (r"log\.",),
        columns={"path": r"/log\.\d$"},
        twin_is_fix=True,
    ),
    Case(
        "hdf5_rows",
        python("hdf5_rows.py", "rows"),
        python("hdf5_rows.py", "block"),
        ("small_io",),
        (r"rows\.hdf5",),
        columns={"path": r"/rows\.hdf5$"},
        twin_is_fix=True,
    ),
    Case(
        "blas",
        python("matrix_product.py", LD_LIBRARY_PATH=directory("*/blas")),
        python("matrix_product.py", LD_LIBRARY_PATH=directory("*/openblas-serial")),
        ("slow_library",),
        ("libblas",),
        twin_is_fix=True,
    ),
]


def missing():
    """What the cases need, and is not installed."""
    absent = [program for program in ("lmp", "gmx", "gmx_mpi") if not shutil.which(program)]
    needed = [EXAMPLES, *map(Path, (PETSC, directory("*/blas"), directory("*/openblas-serial")))]
    return absent + [str(path) for path in needed if not path.exists()]


def edited(text, **lines):
    """A LAMMPS input in which the lines that start with each word are replaced."""
    for word, line in lines.items():
        text = re.sub(rf"^{word}\s.*", line, text, flags=re.MULTILINE)
    return text


def write_inputs(job):
    melt = (EXAMPLES / "melt/in.melt").read_text()
    box = edited(melt, region="region box block 0 20 0 20 0 20", run="run 100")
    balanced = edited((EXAMPLES / "balance/in.balance").read_text(), run="run 2000")
    unbalanced = re.sub(r"^fix\s+10 .*", "", balanced, flags=re.MULTILINE)
    files = {
        "in.melt": edited(melt, run="run 2500"),
        "in.box": box,
        "in.dump": edited(box, thermo="dump 1 all custom 1 dump.melt id type x y z vx vy vz"),
        "in.balanced": balanced,
        "in.unbalanced": edited(unbalanced, comm_style="", thermo_style=""),
        "topol.top": '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spce.itp"\n'
        "[ system ]\nwater\n[ molecules ]\n",
        "grompp.mdp": "integrator=md\ndt=0.002\ncoulombtype=PME\nrcoulomb=1.0\nrvdw=1.0\n"
        "gen-vel=yes\n",
    }
    for name, text in files.items():
        (job.directory / name).write_text(text)
    job.run(["gmx", "solvate", "-cs", "spc216", "-box", 4, 4, 4, "-o", "conf.gro", "-p"])
    job.run(["gmx", "grompp", "-maxwarn", 3])

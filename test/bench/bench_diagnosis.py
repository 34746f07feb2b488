"""The findings on real programs with known problems, on their healthy twins, and under load."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from diagnosis_cases import CASES, missing, write_inputs
from figures import arguments, figure, heading, scratch_job

import rankscope

CORES = sorted(os.sched_getaffinity(0))[:2]


class Outcome:
    """What one run's profile and summary say, and what the program printed."""

    def __init__(self, path, result):
        self.profile = rankscope.load(path)
        self.findings = list(self.profile.findings.itertuples())
        self.kinds = [finding.kind for finding in self.findings]
        self.wall_time = self.profile.ranks.wall_time.max()
        self.summary = path.with_suffix(".txt").read_text()
        self.output = result.stdout + result.stderr


def launch(job, run, path):
    command = job.mpi_command(*run.words, ranks=run.ranks)
    fits = run.ranks <= len(CORES) and run.threads == 1
    command[1:1] = ["--bind-to", "core" if fits else "none"]
    summary = path.with_suffix(".txt")
    result = job.run(command, run.env, timeout=300, OUTPUT=path, SUMMARY=summary)
    outcome = Outcome(path, result)
    if (log := job.directory / "md.log").exists():
        outcome.output += log.read_text()
        log.unlink()
    path.with_suffix(".out").write_text(outcome.output)
    return outcome


@contextmanager
def competition():
    """A busy process on each core."""
    spin = [sys.executable, "-c", "while True: pass"]
    rivals = [
        subprocess.Popen(["taskset", "-c", str(core), *spin], start_new_session=True)
        for core in CORES
    ]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def is_right(case, outcome):
    if not all(re.search(pattern, outcome.summary) for pattern in case.shows):
        return False
    if not case.kinds:
        return not outcome.findings
    if not outcome.findings or outcome.kinds[0] not in case.kinds:
        return False
    first = outcome.findings[0]
    columns = [("text", pattern) for pattern in case.says] + list(case.columns.items())
    return all(re.search(pattern, getattr(first, name)) for name, pattern in columns)


def tally(outcomes):
    counts = Counter(" + ".join(outcome.kinds) or "none" for outcome in outcomes)
    return ", ".join(f"{count} x {kinds}" for kinds, count in counts.most_common())


def percent_off(value, truth):
    return 100 * abs(value / truth - 1)


def gromacs_seconds(outcome, row):
    """From GROMACS's own table, which covers its loop but not its start."""
    return float(re.search(rf"^ {row} .*?([\d.]+) +[\d.]+ +[\d.]+$", outcome.output, re.M)[1])


def report_waiting(outcomes):
    def compare(name, unit, ours, theirs):
        ours, theirs = median(map(ours, outcomes)), median(map(theirs, outcomes))
        note = f"{ours:.2f}{unit} against GROMACS's {theirs:.2f}{unit}"
        figure(name, percent_off(ours, theirs), "%", 10, note, 1)

    def their_share(outcome):
        waits = (gromacs_seconds(outcome, row) for row in ("PME wait", r"Wait \+ Recv\. PME F"))
        loop = float(re.search(r"^ +Time: +[\d.]+ +([\d.]+)", outcome.output, re.M)[1])
        return 100 * sum(waits) / (2 * loop)

    compare(
        "error of the share of waiting",
        "%",
        lambda outcome: 100 * outcome.profile.ranks.wait_time.mean() / outcome.wall_time,
        their_share,
    )
    compare(
        "error of the PME rank's waiting",
        " s",
        lambda outcome: outcome.profile.ranks.wait_time.iloc[1],
        lambda outcome: gromacs_seconds(outcome, "PME wait"),
    )


def report_quiet(case, faulty, healthy):
    wrong = sum(not is_right(case, outcome) for outcome in faulty)
    figure("runs with a wrong diagnosis", wrong, "", 0, tally(faulty), digits=0)
    others = len({tuple(outcome.kinds) for outcome in faulty}) - 1
    figure("further diagnoses of the same run", others, "", 0, digits=0)
    if healthy:
        flagged = sum(bool(outcome.findings) for outcome in healthy)
        figure("twins with a finding", flagged, "", 0, tally(healthy), digits=0)
    if case.twin_is_fix and healthy and (found := [o for o in faulty if o.findings]):
        claimed = median(outcome.findings[0].seconds for outcome in found)
        saved = median(o.wall_time for o in faulty) - median(o.wall_time for o in healthy)
        note = f"claimed {claimed:.2f} s, saved {saved:.2f} s"
        figure("error of the finding's seconds", percent_off(claimed, saved), "%", 25, note, 1)
    if case.name == "pme":
        report_waiting(faulty)


def report_loaded(name, quiet, loaded):
    allowed = {"cpu_shortage"}.union(*(outcome.kinds for outcome in quiet))
    misled = sum(not allowed.issuperset(outcome.kinds) for outcome in loaded)
    figure(f"{name} with new advice under load", misled, "", 0, tally(loaded), digits=0)
    starved = [
        o for o in loaded if o.profile.threads.cpu_wait_time.max() > max(0.2, o.wall_time / 4)
    ]
    missed = sum(outcome.kinds[:1] != ["cpu_shortage"] for outcome in starved)
    figure(f"starved {name} without cpu_shortage first", missed, "", 0, digits=0)


def measure(job, case, options, directory):
    def repeat(run, label, times):
        paths = [directory / f"{case.name}-{label}-{number}.h5" for number in range(times)]
        return [launch(job, run, path) for path in paths]

    heading(case.name)
    twin = None if options.no_twins else case.twin
    faulty = repeat(case.run, "quiet", options.runs)
    healthy = repeat(twin, "twin", options.runs) if twin else []
    report_quiet(case, faulty, healthy)
    if options.loaded_runs:
        with competition():
            report_loaded("runs", faulty, repeat(case.run, "loaded", options.loaded_runs))
            if twin:
                report_loaded("twins", healthy, repeat(twin, "loaded-twin", options.loaded_runs))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--case", action="append", choices=[case.name for case in CASES])
    parser.add_argument("--runs", type=int, default=5, help="of each case and twin")
    parser.add_argument("--loaded-runs", type=int, default=1, help="beside busy processes")
    parser.add_argument("--no-twins", action="store_true")
    parser.add_argument("--keep", type=Path, help="a directory for the profiles and summaries")
    options = parser.parse_args()
    if absent := missing():
        print(f"  skipped: {', '.join(absent)} are missing")
        return
    # The cases with too many ranks or threads count on two cores.
    os.sched_setaffinity(0, CORES)
    with scratch_job(options.build) as job:
        # As users have it: Open MPI yields only if it knows that it has too few cores.
        del job.environment["OMPI_MCA_mpi_yield_when_idle"]
        write_inputs(job)
        directory = job.directory / "profiles"
        directory.mkdir()
        for case in CASES:
            if not options.case or case.name in options.case:
                measure(job, case, options, directory)
        if options.keep:
            shutil.copytree(directory, options.keep, dirs_exist_ok=True)


if __name__ == "__main__":
    main()

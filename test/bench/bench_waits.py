"""Estimated waiting, findings and Coz's latency, against programs that measure the truth."""

import figures

import rankscope

# Name: ranks, the first finding's kind, and its culprits where they are certain.
PLANTED = {
    "straggler": (4, "straggler", [1]),
    "no_regions": (4, "straggler", [1]),
    "rotating": (4, "load_imbalance", None),
    "uneven": (4, "load_imbalance", [2, 3]),
    "spike": (4, "straggler", [1]),
    "halves": (4, "straggler", [1]),
    "nonblocking": (4, "straggler", [1]),
    "serial": (4, "serial_phase", [0]),
    "reduce": (2, "straggler", [1]),
    "small_late": (2, "straggler", [0]),
    "large_late": (2, "straggler", [0]),
    "late_receiver": (2, "straggler", [1]),
    "halo": (4, "straggler", [1]),
    "pipeline": (2, "late_sender", [0, 1]),
    "flood": (2, "small_messages", [0, 1]),
    "polling": (2, "busy_polling", [0, 1]),
    "files": (2, "small_io", None),
}
WITHOUT_DELAYS = {"flood", "polling", "files"}
STEPS = 200  # more than a site's sample holds


def run(job, program, *arguments, ranks):
    """The profile, and the figure that each rank printed."""
    result = job.mpirun(program, *arguments, ranks=ranks, OUTPUT="run.h5")
    truth = {int(rank): float(value) for rank, value in map(str.split, result.stdout.splitlines())}
    return rankscope.load(job.directory / "run.h5"), [truth[rank] for rank in range(ranks)]


def faults(profile):
    """The programs sleep in place of work, so that they are all rightly found idle."""
    return profile.findings.query("kind != 'idle'").reset_index()


def measure(job, name):
    """Prints the error in waiting; returns if the cause came first, and the twin's findings."""
    ranks, kind, culprits = PLANTED[name]
    program = job.build.compile("test/analysis/planted.c", link=True)
    profile, truth = run(job, program, name, "faulty", STEPS, ranks=ranks)
    findings = faults(profile)
    found = len(findings) > 0 and findings["kind"][0] == kind
    found = found and culprits in (None, findings["ranks"][0])
    errors = (profile.ranks["wait_time"] - truth).abs()
    twin = faults(run(job, program, name, "healthy", STEPS, ranks=ranks)[0])
    note = f"{', '.join(findings['kind']) or 'none'}; twin: {', '.join(twin['kind']) or 'none'}"
    if name in WITHOUT_DELAYS:
        figures.figure(f"{name}, {ranks} ranks: findings", len(findings), note=note)
    else:
        error = 100 * errors.sum(skipna=False) / sum(truth)
        figures.figure(f"{name}, {ranks} ranks: error in waiting", error, "%", 10, note)
    return found, len(twin)


def measure_latency(job):
    program = job.build.compile("test/coz/points.c", "-pthread")
    profile, truth = run(job, program, 200, ranks=2)
    latency = profile.progress.query("kind == 'latency'")["mean_latency"].to_numpy()
    error = 100 * abs(latency / truth - 1).max()
    figures.figure("error in mean latency, worst rank", error, "%", 10)


def main():
    parser = figures.arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=PLANTED, default=list(PLANTED))
    options = parser.parse_args()
    with figures.scratch_job(options.build) as job:
        figures.heading("Planted faults (errors: summed over ranks, against the true waiting)")
        found, false_alarms = zip(*(measure(job, name) for name in options.only))
        figures.figure("planted causes that are not the first finding", found.count(False), "", 0)
        figures.figure("findings of healthy twins", sum(false_alarms), "", 0)
        figures.heading("Coz's latency points")
        measure_latency(job)


if __name__ == "__main__":
    main()

"""What a pair of compiler hooks adds to a function, in floors."""

from statistics import median

from figures import arguments, figure, heading, scratch_job

RUNS = 5


def added_floors(job, program, **settings):
    """For each case, the median over runs of its cost beyond the plain function's."""
    runs = []
    for _ in range(RUNS):
        printed = job.run([program], OUTPUT="hooks.h5", **settings).stdout.split()
        runs.append(dict(zip(printed[::2], map(float, printed[1::2]))))
    floor = median(run["floor"] for run in runs)
    return floor, {
        case: median((run[case] - run["plain"]) / run["floor"] for run in runs)
        for case in ("hooked", "inlined")
    }


def main():
    with scratch_job(arguments(__doc__).parse_args().build) as job:
        flags = ("-O2", "-finstrument-functions")
        program = job.build.compile("test/bench/hooks.c", *flags, link=True)
        heading("Compiler hooks")
        for name, throttle, target in (("timed", "off", 1.6), ("throttled", "on", 0.3)):
            floor, added = added_floors(job, program, THROTTLE=throttle)
            figure(f"a {name} pair", added["hooked"], "floors", target, f"floor {floor:.1f} ns")
            figure(f"a {name} pair, inlined", added["inlined"], "floors", target)


if __name__ == "__main__":
    main()

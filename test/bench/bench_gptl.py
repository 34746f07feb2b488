"""The cost of a GPTL start and stop, beside real GPTL's with its fastest clock."""

from collections import defaultdict
from pathlib import Path
from statistics import median

from figures import arguments, figure, heading, scratch_job
from harness import exports

RUNS = 5
# With the floors that real GPTL is known to take, for a run without it.
CASES = {
    "name": ("by name", 1.45),
    "handle": ("by handle", 1.3),
    "nested": ("several parents", None),
    "buffered": ("names in one buffer", None),
}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--peer", type=Path, action="append", default=[], help="a real libgptl.so")
    options = parser.parse_args()
    real = [peer.resolve() for peer in options.peer if "GPTLstart" in exports(peer)][:1]
    costs = defaultdict(list)
    with scratch_job(options.build) as job:
        program = job.build.compile("test/bench/gptl_pairs.c", "-O2", "-ldl", compiler="cc")
        ours = job.build.directory / "lib/librankscope-gptl.so"
        for _ in range(RUNS):
            for line in job.run([program, ours, *real]).stdout.splitlines():
                library, case, nanoseconds = line.split()
                costs[int(library), case].append(float(nanoseconds))

    def ratio(first, second):
        return median(a / b for a, b in zip(costs[first], costs[second]))

    floor = -1, "floor"
    heading(f"A GPTL start and stop (the floor is {median(costs[floor]):.1f} ns)")
    for case, (label, known) in CASES.items():
        figure(label, ratio((0, case), floor), "floors", at_most=None if real else known)
        if real:
            note = f"real GPTL: {ratio((1, case), floor):.2f} floors"
            figure(f"{label}, against real GPTL", ratio((0, case), (1, case)), "x", 1, note)


if __name__ == "__main__":
    main()

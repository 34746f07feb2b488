"""What-if predictions against really making the region faster, and the replay's speed."""

import sys
import time

from figures import ROOT, arguments, figure, heading, scratch_job

sys.path.insert(0, str(ROOT / "test/trace"))

from compiled import build_in_place
from large import REGIONS, write_ring

import rankscope
from rankscope.whatif import analyse

STEPS = 25
CASES = [
    ("imbalance", "solve", 0.5),
    ("pipeline", "transform", 0.5),
    ("halo", "interior", 0.5),
    ("halo", "pack", 0.75),
    ("off_path", "physics", 0.5),
    ("moving_path", "ocean", 0.75),
    ("polling", "produce", 0.75),
    ("large_sends", "compress", 0.75),
]


def accuracy(job, repeats):
    heading("What-if: predicted against real saving, 4 ranks")
    program = job.build.compile("test/trace/shapes.c", link=True)

    def run(shape, region, reduction, **settings):
        output = job.directory / "shape.h5"
        result = job.mpirun(
            program, shape, STEPS, region, reduction, ranks=4, OUTPUT=output, **settings
        )
        return float(result.stdout), rankscope.load(output)

    worst_replay = 0
    for shape, region, reduction in CASES:
        # Whatever else runs on the machine only adds time, so each side's quickest run counts.
        traced = [run(shape, region, 0, TRACE="on") for _ in range(repeats)]
        before, profile = min(traced, key=lambda each: each[0])
        after = min(run(shape, region, reduction)[0] for _ in range(repeats))
        predicted, real = 100 * profile.whatif(region, reduction), 100 * (1 - after / before)
        replayed = analyse(profile).replay.replayed_time
        worst_replay = max(worst_replay, abs(replayed / profile.ranks["wall_time"].max() - 1))
        note = f"predicted {predicted:.1f}%, real {real:.1f}%"
        name = f"{shape}: {region} less {reduction:.0%}"
        figure(name, abs(predicted - real), "points", at_most=3, note=note)
    figure("unchanged replay against wall time, worst", 100 * worst_replay, "%", at_most=1)


def speed(job, events, ranks, exchanges, rank_too):
    path = write_ring(job.directory / "large.h5", events, ranks, exchanges).path
    start = time.perf_counter()
    profile = rankscope.load(path)
    profile.whatif("region49", 0.5)
    name = f"{events / 1e6:g} M events, {exchanges} in {exchanges + 2} calls, {ranks} ranks"
    figure(name, time.perf_counter() - start, "s", at_most=30 if events == 10**7 else None)
    if rank_too:
        assert len(analyse(profile).ranking()) == REGIONS
        figure(f"  with a ranking of {REGIONS} regions", time.perf_counter() - start, "s", 300)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    build_in_place()
    with scratch_job(options.build) as job:
        if options.only != "speed":
            accuracy(job, options.repeats)
        if options.only != "accuracy":
            heading("What-if: one question, from opening the file")
            speed(job, 10**6, 64, 1, rank_too=False)
            speed(job, 10**7, 64, 1, rank_too=True)
            speed(job, 10**7, 1024, 18, rank_too=False)


if __name__ == "__main__":
    main()

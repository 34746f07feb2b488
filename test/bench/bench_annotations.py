"""The instructions that a start and a stop of an annotation add, counted by callgrind."""

import re

from figures import arguments, figure, heading, scratch_job

# isort: split
from annotations.libraries import kokkos_flags, nvtx_flags

CALLGRIND = [
    *["valgrind", "-q", "--tool=callgrind", "--instr-atstart=no", "--callgrind-out-file=dump"],
    "--separate-threads=yes",
]
PAIRS = 1000


def count(job, program, annotations):
    job.run([*CALLGRIND, program], ANNOTATIONS=annotations, STACKS="off")
    counts = {}
    for path in sorted(job.directory.glob("dump.*-01")):
        dump = path.read_text()
        title = re.search(r"Client Request: (.*)", dump)[1]
        counts[title] = int(re.search(r"^totals: (\d+)", dump, re.M)[1]) / PAIRS
    return counts


def main():
    with scratch_job(arguments(__doc__).parse_args().build) as job:
        flags = ["-O2", *nvtx_flags(), *kokkos_flags()]
        program = job.build.compile("test/bench/annotations.cpp", *flags, link=True)
        bare = count(job, program, "off")
        added = {title: n - bare[title] for title, n in count(job, program, "on").items()}
    heading("Instructions added by a start and a stop, with a name of 13 letters")
    by_name = added.pop("a region by name")
    figure("a region by name", by_name, digits=0)
    for title, instructions in added.items():
        figure(title, instructions, "", round(by_name), digits=0)


if __name__ == "__main__":
    main()

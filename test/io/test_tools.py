"""Ordinary tools behave as bare, with the library preloaded, and measuring too."""

import shutil

import rankscope

SCRIPT = r"""
mkdir tree && cd tree
exec 3>log 4<&0
for n in 1 2 3; do seq "$n"000 >"$n.txt"; echo "$n" >&3; done
exec 3>&-
(cat 1.txt; cat absent) 2>&1 | tail -n 2
printf 'all: *.txt\n\tsort $^ >$@\n' >Makefile
make -j2
tar cf ../tree.tar all log && tar xOf ../tree.tar | cksum
git init -q && git add . && git write-tree
cd .. && rm -r tree tree.tar
"""


def test_a_shell_make_tar_and_git(job, build, require):
    for tool in ("make", "tar", "git"):
        require(tool)
    flags = "-shared", "-fPIC"
    starter = build.compile("test/io/programs/starter.c", *flags, link=True, compiler="cc")
    profiles = job.spool.with_name("profiles")
    profiles.mkdir()
    outcomes = []
    for preload in ("", build.preload, f"{build.preload}:{starter}"):
        command = ["env", f"LD_PRELOAD={preload}", shutil.which("bash"), "-c", SCRIPT]
        result = job.run(command, OUTPUT=profiles, SUMMARY="off")
        outcomes.append((result.stdout, result.stderr))
    assert outcomes[0] == outcomes[1] == outcomes[2] and len(outcomes[0][0].splitlines()) == 5
    rows = [
        row for file in profiles.glob("*-tar-*") for row in rankscope.load(file).files.itertuples()
    ]
    archive = [row for row in rows if row.path.endswith("/tree.tar")]
    assert sum(row.bytes_written for row in archive) == sum(row.bytes_read for row in archive) > 0

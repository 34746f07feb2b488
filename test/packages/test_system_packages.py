"""The Debian and RPM packages, installed over a private copy of the system."""

import os
import re

import pytest

import rankscope

# Whatever is written below these goes to memory that only this shell and its children see.
PRIVATE_SYSTEM = """
    set -e
    mkdir changes && mount -t tmpfs none changes
    for top in etc opt root usr var; do
        upper=changes/$top
        mkdir $upper $upper.work
        mount -t overlay -o lowerdir=/$top,upperdir=$upper,workdir=$upper.work none /$top
    done
    export PATH=/usr/sbin:/usr/bin:/sbin:/bin
"""
# Debian's rpm knows of no installed package, so it is told not to look for those needed.
MANAGERS = {
    "deb": ("dpkg --install", "dpkg --remove"),
    "rpm": ("rpm --upgrade --replacepkgs --nodeps", "rpm --erase"),
}


@pytest.mark.parametrize("kind", MANAGERS)
def test_it_installs_profiles_and_leaves_nothing(job, made, example, check_example, kind):
    package = made(f"*.{kind}")
    if os.geteuid() != 0:
        pytest.skip("a private copy of the system needs root")
    install, remove = MANAGERS[kind]
    prefix = f"/opt/rankscope/{job.build.family}"
    script = f"""{PRIVATE_SYSTEM}
        {install} {package} >&2
        {install} {package} >&2
        rankscope-run --which true
        rankscope-collect --version
        man rankscope-run | grep -c -e --trace-start=
        ls /usr/share/bash-completion/completions/rankscope-run
        find {prefix} ! -type l '(' ! -user root -o -perm /022 -o ! -perm -004 ')'
        export PKG_CONFIG_PATH={prefix}/lib/pkgconfig
        {example}
        {remove} rankscope-{job.build.family} >&2
        find changes/opt changes/usr changes/etc -iname '*rankscope*' ! -type c
    """
    result = job.run(["unshare", "--mount", "--propagation=private", "bash", "-c", script])
    assert result.stdout.splitlines()[:4] == [
        f"{prefix}/lib/librankscope.so",
        f"rankscope-collect {rankscope.__version__}",
        "1",
        "/usr/share/bash-completion/completions/rankscope-run",
    ]
    assert not re.search("^(/opt|changes)/", result.stdout.split("\n", 1)[1], re.M)
    check_example(result)
    assert not os.path.exists(prefix) and not os.path.lexists("/usr/bin/rankscope-run")


def test_they_name_what_they_need(job, made):
    fields = job.run(["dpkg-deb", "--field", made("*.deb"), "Depends", "Recommends"]).stdout
    assert re.search(r"^Depends: .*libhwloc", fields, re.M)
    assert re.search(r"^Recommends: lib(openmpi|mpich)", fields, re.M)
    assert "libhwloc.so" in job.run(["rpm", "--query", "--requires", made("*.rpm")]).stdout

"""The node's energy, from imitations of the kernel's files in a mount namespace."""

import subprocess

import pytest

ZONE = "/sys/class/powercap/intel-rapl:"
CRAY = "/sys/cray/pm_counters/energy"
RANGE = 262_143_328_850
ZONES = {"0": "package-0", "0:0": "core", "0:1": "dram", "1": "psys", "2": "package-1"}
RAPL = {
    f"{ZONE}{zone}/{file}": value
    for zone, name in ZONES.items()
    for file, value in {"name": name, "max_energy_range_uj": RANGE, "energy_uj": 10**9}.items()
}


@pytest.fixture
def run(job, build):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this needs a mount namespace")

    def run(files, *changes, ranks=1, **settings):
        script = "mount -t tmpfs none /sys"
        for path, value in files.items():
            script += f" && mkdir -p {path.rpartition('/')[0]} && echo {value} >{path}"
        command = job.mpi_command(build.compile("test/energy/uses.c"), *changes, ranks=ranks)
        return job.run(
            ["unshare", "-rm", "sh", "-c", f'{script} && "$@"', "-", *command], **settings
        )

    return run


def joules(profile):
    return dict(zip(profile.energy.part, profile.energy.joules))


@pytest.mark.sanitized
def test_packages_and_memory_are_counted_once_and_through_a_wrap(run):
    def at(values):
        return [f"{ZONE}{zone}/energy_uj={value}" for zone, value in values.items()]

    first = at({"0": RANGE - 10**9, "0:0": 7 * 10**9, "0:1": 4 * 10**9, "1": 9 * 10**9})
    profile = run(RAPL, *first, "-", *at({"0": 3 * 10**9, "2": 2 * 10**9}), ranks=2).profile
    assert joules(profile) == pytest.approx({"processors": RANGE / 1e6 + 3000, "memory": 3000})
    assert "Energy     268 kJ (" in profile.summary
    assert "processors and memory of 1 node" in profile.summary


def test_crays_meter_is_the_whole_node_and_outlives_a_kill(run, job, build):
    files = RAPL | {CRAY: "5000 J 1669000000 us"}
    run(files, f"{CRAY}=5750 J 1670000000 us", f"{ZONE}0/energy_uj=5", "-", "die", check=False)
    profile = job.run([build.bin / "rankscope-collect"]).profile
    assert joules(profile) == pytest.approx({"node": 750})
    assert "750 J" in profile.note("energy")


def test_a_meter_that_stands_still_gives_no_figure(run):
    result = run(RAPL)
    assert result.profile.energy.empty and "Energy" not in result.stderr

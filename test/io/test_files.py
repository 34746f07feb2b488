"""What the tables say of files, in plain and in awkward programs."""

import os
import subprocess

import pytest
from survival import stuck

pytestmark = pytest.mark.sanitized
PRINTED = "(stdout and stderr)"


@pytest.fixture(scope="module")
def program(build):
    return build.compile("test/io/programs/cases.c", "-pthread", link=True)


def files_of(result, table="files"):
    """The rows by their paths, relative to the job's directory."""
    assert result.warnings == []
    rows = getattr(result.profile, table)
    return rows.set_index(rows.path.astype(str).str.removeprefix(f"{result.directory}/"))


def written(result):
    files = files_of(result)
    return files.bytes_written[files.bytes_written > 0].to_dict()


def size(job, name):
    return (job.directory / name).stat().st_size


@pytest.fixture(scope="module")
def patterns(module_job, program):
    return module_job.mpirun(program, "patterns", ranks=1)


@pytest.mark.every_mpi
def test_only_the_programs_files_are_there(patterns):
    files = files_of(patterns)
    assert written(patterns) == {
        "forwards": 40960 + 2**20,
        "backwards": 2550,
        "left open": 9,
        PRINTED: 9,
    }
    assert set(files.index) - set(written(patterns)) == {"made", "(failed calls)"}
    assert files.opens["forwards"] == files.meta_calls["made"] == 1
    assert files.write_time["forwards"] > 0 == files.read_time.sum() < files.meta_time["made"]


def test_order_sizes_and_file_system(patterns):
    files, sizes = files_of(patterns), files_of(patterns, "file_sizes")
    assert (files.sequential["forwards"], files.sequential["backwards"]) == (1, 0)
    classes = sizes.loc[["forwards", "backwards"], ["min_bytes", "max_bytes", "writes"]]
    assert classes.to_numpy().tolist() == [[4096, 65535, 10], [2**20, 2**24 - 1, 1], [0, 255, 10]]
    mount = ["findmnt", "--noheadings", "--output=FSTYPE", "--target", patterns.directory]
    assert files.file_system["forwards"] == subprocess.check_output(mount, text=True).split()[-1]


def test_regions_and_timeline(patterns):
    regions, timeline = files_of(patterns, "file_regions"), patterns.profile.timeline
    assert regions.region.to_dict() == {"forwards": "step", "backwards": "step/inner"}
    assert regions.bytes_written.to_dict() == {"forwards": 40960, "backwards": 2550}
    assert timeline[timeline.bytes_written >= 2**20].end.item() > 0.2
    files = files_of(patterns)
    assert timeline.io_time.sum() == pytest.approx(files.filter(like="_time").sum().sum())


def test_the_setting_switches_it_off(job, program):
    assert job.mpirun(program, "patterns", ranks=1, IO="off").profile.files.empty


def test_sockets_pipes_and_devices_do_not_inherit_a_name(job, program):
    result = job.run(["env", f"LD_PRELOAD={job.build.preload}", program, "strangers"])
    assert written(result) == {"before": 1}
    assert files_of(result).bytes_read.sum() == 0


def test_raw_system_calls_are_reported_as_unseen(job, program):
    result = job.mpirun(program, "raw", ranks=1)
    unseen = files_of(result).loc["(unseen)"]
    assert unseen.quality == "unseen" and written(result)["raw"] == 10
    assert [unseen.bytes_read, unseen.bytes_written] == pytest.approx([2**20, 2**20], abs=8192)


def test_errors_reach_the_program(job, program):
    assert written(job.mpirun(program, "errors", ranks=1)) == {"fine": 1}


def test_signal_handlers_calls_are_counted(job, program):
    result = job.mpirun(program, "signals", ranks=1)
    assert written(result) == {name: size(job, name) for name in ("shared", "handler")}


def test_children_leave_the_parents_descriptors_alone(job, program):
    assert written(job.mpirun(program, "children", ranks=1)) == {"parent": 7}


def test_calls_that_never_return(job, program):
    result = job.mpirun(program, "abandoned", ranks=1)
    assert written(result) == {"cleanup": 10, "after": 7}
    assert files_of(result).read_time["fifo"] == 0 < files_of(result).write_time["after"]


@pytest.mark.parametrize("order", [None, "before", "after"])
def test_threads_and_another_preload(job, build, program, order):
    other = build.compile("test/io/programs/other_tool.c", "-shared", "-fPIC", compiler="cc")
    *runtimes, ours = build.preload.split(":")
    libraries = {None: [ours], "before": [other, ours], "after": [ours, other]}[order]
    preload = "LD_PRELOAD=" + ":".join(map(str, runtimes + libraries))
    result = job.mpirun("env", preload, program, "threads", ranks=1, preload=False)
    assert written(result) == {"shared": 4500, "early": 1000, "late": 1000, "main": 1000}
    assert result.stdout == ("seen 4500\n" if order else "")


def test_many_files_are_summed_by_directory(job, program):
    files = files_of(job.mpirun(program, "many", ranks=1))
    assert len(files) < 5000 and (files.opens.sum(), files.bytes_written.sum()) == (7000, 14000)
    assert files.opens["flat/*"] == 6000 - 4094 and files.quality["flat/*"] == "folded"
    assert files.opens[files.index.str.startswith("deep/")].sum() == 1000


def test_a_full_record_loses_names_and_no_bytes(job, program):
    files = files_of(job.mpirun(program, "many", ranks=1, MEMORY=1))
    assert files.bytes_written.sum() == 14000 and files.quality["(other)"].startswith("folded")


@pytest.mark.every_mpi
def test_mpis_file_calls_have_their_files_name_and_count_once(job, program):
    (job.directory / "link").symlink_to(".")
    result = job.mpirun(program, "through_mpi", ranks=2)
    assert set(files_of(result).index) == {"field", "(failed calls)"}
    rows = files_of(result).loc["field"]
    columns = ["opens", "meta_calls", "reads", "writes", "bytes_read", "bytes_written"]
    assert rows[columns].to_numpy().tolist() == [[1, 4, 1, 4, 500, 1234], [1, 3, 1, 4, 500, 1235]]
    assert result.profile.timeline.bytes_written.sum() == 2469
    calls = result.profile.calls[result.profile.calls.function.str.startswith("MPI_File_")]
    assert files_of(result).filter(like="_time").sum().sum() == pytest.approx(calls.time.sum())


def test_a_stuck_call_shows_its_path(job, program):
    unopened, empty = job.directory / "unopened", job.directory / "empty"
    os.mkfifo(unopened)
    os.mkfifo(empty)
    launcher = job.start(job.mpi_command(program, "stuck", ranks=3))

    def view():
        return " ".join(stuck.collect(job, "--where", check=False).stdout.split())

    expected = (
        f"rank 0 in fopen on {unopened}",
        f"rank 1 in read on {empty}",
        f"2 in MPI_File_open on {job.directory}/joint at",
    )
    try:
        stuck.wait_for(lambda: all(place in view() for place in expected), view)
        assert str(empty) in set(stuck.collect(job).profile.positions.path)
        unopened.write_text("")
        empty.write_text("x")
    except BaseException:
        launcher.terminate()
        raise
    job.finish(launcher)


def test_text_is_told_by_the_first_bytes(job, program):
    shares = files_of(job.mpirun(program, "contents", ranks=1)).text_share.to_dict()
    assert shares == {"text": 1, "zeros": 0, "gathered": 0.75, "late": 1, "printed": 1}

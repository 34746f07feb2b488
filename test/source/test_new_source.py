"""A source needs its own files, which census/ has, and a line in each of three lists."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import ROOT, Build, Job

import rankscope

LISTS = {
    "runtime/sources.def": ("RS_SOURCE(trace)\n", "RS_SOURCE(census)\n"),
    "output/stages/stages.def": ("RS_STAGE(trace)\n", "RS_STAGE(census)\n"),
    "python/src/rankscope/sections/__init__.py": ('    "trace",\n', '    "census",\n'),
}
TARGETS = ["rankscope", "rankscope-writer", "rankscope-topology", "rankscope-run"]


def add_new_file(source, destination):
    assert not Path(destination).exists()
    return shutil.copy(source, destination)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = tmp_path_factory.mktemp("tree")
    unneeded = shutil.ignore_patterns("build", "build-*", ".*", "test", "rankscope-demo")
    shutil.copytree(ROOT, tree, ignore=unneeded, dirs_exist_ok=True)
    shutil.rmtree(tree / "python/src/rankscope")
    shutil.copytree(Path(rankscope.__file__).parent, tree / "python/src/rankscope")
    added = ROOT / "test/source/census"
    shutil.copytree(added, tree, copy_function=add_new_file, dirs_exist_ok=True)
    for name, (neighbour, line) in LISTS.items():
        before, after = (tree / name).read_text().split(neighbour)
        (tree / name).write_text(before + neighbour + line + after)
    return tree


@pytest.fixture(scope="module")
def new_build(build, tree, module_job):
    directory = module_job.directory
    options = [f"-DMPI_C_COMPILER={build.mpicc}", "-DCMAKE_BUILD_TYPE=None", "-DBUILD_TESTING=OFF"]
    options += ["-DCMAKE_DISABLE_FIND_PACKAGE_PAPI=ON", "-DRANKSCOPE_WITH_LIBDW=OFF"]
    module_job.run(["cmake", "-S", tree, "-B", directory, *options])
    module_job.run(["cmake", "--build", directory, "-j", 2, "--target", *TARGETS], timeout=600)
    return Build(directory, directory)


@pytest.fixture
def job(new_build, tmp_path):
    return Job(new_build, tmp_path)


@pytest.fixture
def program(build):
    return build.compile("test/source/threads.c", "-pthread")


def test_it_has_a_table_a_finding_and_a_section(job, program, tree):
    result = job.mpirun(program)
    assert result.warnings == []
    assert result.profile.census.to_numpy().tolist() == [[0, 4], [1, 24]]
    findings = result.profile.findings.set_index("kind")
    assert list(findings.loc["many_threads", "ranks"]) == [1]

    command, package = [sys.executable, "-m", "rankscope"], {"PYTHONPATH": f"{tree}/python/src"}
    report = job.run([*command, "report", result.profile.path, "--show", "census"], package)
    assert re.search(r"Threads started\n.*\n +0 +4\n +1 +24$", report.stdout, re.M)
    job.run([*command, "report", result.profile.path, "--html", "page.html"], package)
    page = (job.directory / "page.html").read_text()
    assert "Census of threads" in page and "Keep them in a pool." in page


def test_its_setting_is_a_flag_that_switches_it_off(job, program):
    result = job.mpirun(job.build.bin / "rankscope-run", "--census=off", program, preload=False)
    assert result.profile.census.empty and "many_threads" not in set(result.profile.findings.kind)


def test_a_misspelling_of_its_setting_is_noticed(job, program):
    (warning,) = job.mpirun(program, CENSSUS="off").warnings
    assert "Did you mean RANKSCOPE_CENSUS?" in warning


def test_no_two_sources_tag_their_blocks_alike(tree):
    headers = [path for path in (tree / "base/formats").iterdir() if path.name != "record.h"]
    letters = re.findall(r"RS_KINDS_OF\('(.)'\)", "".join(path.read_text() for path in headers))
    assert len(letters) == len(set(letters)) > 1 and all("A" <= each <= "Z" for each in letters)

"""Names for addresses in libraries that are built here but never run."""

import re
import shutil
import subprocess

import pytest
from harness import ROOT, line_of

TAILS = "test/hotspots/programs/tail_calls.c"
INLINED = "test/hotspots/programs/inlined.cpp"
COMPILERS = [
    "gcc",
    "gcc -fno-plt",
    "gcc -fcf-protection -Wl,-z,ibtplt",
    "clang",
    "aarch64-linux-gnu-gcc",
    "aarch64-linux-gnu-gcc -mbranch-protection=bti -Wl,-z,force-bti -nostdlib",
]


@pytest.fixture
def library(build, require, tmp_path):
    if not build.cache.get("LIBDW_FOUND") or build.cache["RANKSCOPE_WITH_LIBDW"] != "ON":
        pytest.skip("this build has no libdw")

    def compile_(source, compiler):
        name, *flags = compiler.split()
        flags += ["-O2", "-g", "-shared", "-fPIC", "-Wl,--build-id=none"]
        subprocess.run([require(name), *flags, ROOT / source, "-o", tmp_path / "a.so"], check=True)
        return tmp_path / "a.so"

    return compile_


def after_first_call(library, function, compiler="gcc"):
    objdump = "aarch64-linux-gnu-objdump" if "aarch64" in compiler else "objdump"
    command = [objdump, "--no-show-raw-insn", "--demangle", "--disassemble", library]
    text = subprocess.check_output(command, text=True)
    return int(re.search(rf"<{function}[^>]*>:.*?\t(?:call|bl)\s.*?\n +(\w+):", text, re.S)[1], 16)


def name(build, *words):
    command = [build.directory / "test/hotspots/hotspots_name", *map(str, words)]
    return subprocess.check_output(command, text=True).splitlines()


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_tail_call_names_the_function_that_made_it(build, library, compiler):
    path = library(TAILS, compiler)
    for function, callee, site, caller in [
        ("calls_exported", "MPI_Barrier", line_of(TAILS, "/* exported"), "exported"),
        ("calls_chained", "MPI_Barrier", line_of(TAILS, "hidden barrier"), "hidden"),
        ("calls_chained", "MPI_Send", line_of(TAILS, "hidden send"), "hidden"),
        ("calls_elsewhere", "MPI_Send", "elsewhere (tail call)", "elsewhere"),
        ("calls_directly", "MPI_Barrier", line_of(TAILS, "/* directly"), "calls_directly"),
    ]:
        address = after_first_call(path, function, compiler)
        assert name(build, path, address, callee) == [site, caller]


def test_a_tail_call_needs_no_debug_information(build, library):
    path = library(TAILS, "gcc")
    address = after_first_call(path, "calls_exported")
    subprocess.run(["strip", path], check=True)
    assert name(build, path, address, "MPI_Barrier")[1] == "exported"


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_inlined_functions_but_not_the_standard_librarys(build, library, compiler):
    path = library(INLINED, compiler)
    assert name(build, path, after_first_call(path, "uses_inner") - 1) == [
        "solver::(anonymous namespace)::inner",
        "uses_inner",
        line_of(INLINED, "in inner"),
    ]
    inner, *rest = name(build, path, after_first_call(path, "uses_lambda") - 1)
    assert re.search(r"uses_lambda::.+::operator\(\)", inner)
    assert rest == ["uses_lambda", line_of(INLINED, "in lambda")]


def test_code_without_a_symbol_is_not_its_neighbours(build, library):
    path = library(INLINED, "g++ -fno-toplevel-reorder")
    address = after_first_call(path, "unexported") - 1
    assert name(build, path, address)[0] == "unexported"
    subprocess.run(["strip", path], check=True)
    assert name(build, path, address) == ["[a.so]", ""]


def test_a_short_run_leaves_much_compressed_information_unread(build, library, tmp_path):
    path = library(INLINED, "g++ -gz")
    address = after_first_call(path, "uses_inner") - 1
    assert name(build, path, address)[-1] == line_of(INLINED, "in inner")
    (tmp_path / "filler").write_bytes(bytes(1 << 20))
    large = shutil.copy(path, tmp_path / "large.so")
    subprocess.run(["objcopy", f"--add-section=.debug_macro={tmp_path}/filler", large], check=True)
    subprocess.run(["objcopy", "--decompress-debug-sections", large], check=True)
    subprocess.run(["objcopy", "--compress-debug-sections", large], check=True)
    assert name(build, large, address) == ["uses_inner", ""]

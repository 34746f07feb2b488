"""Compiler hooks, on programs that GCC, Clang and gfortran really instrument."""

import os
import random

import pytest
from harness import line_of

HOOKS = "-finstrument-functions"


def counts(profile, thread=0):
    regions = profile.regions[profile.regions.thread == thread]
    return dict(zip(regions.path, regions["count"]))


def qualities(profile):
    return dict(zip(profile.regions.name, profile.regions.quality))


def tree(parent, children):
    """Flattens {name: count or (count, children)} into {path: count}."""
    flat = {}
    for name, value in children.items():
        count, below = value if isinstance(value, tuple) else (value, {})
        flat |= {parent + name: count} | tree(f"{parent}{name}/", below)
    return flat


def preloaded(job, program, **settings):
    return job.run([program], env={"LD_PRELOAD": job.build.preload}, **settings)


@pytest.mark.parametrize(
    ("compiler", "level"), [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O0"), ("clang", "-O2")]
)
def test_tree_stays_right_after_longjmp(job, build, require, monkeypatch, compiler, level):
    for variable in ("OMPI_CC", "MPICH_CC"):
        monkeypatch.setitem(build.environment, variable, require(compiler))
    flags = (HOOKS, level, f"-DBY_{compiler}")
    library = build.compile("test/hooks/library.c", *flags, "-shared", "-fPIC")
    flags += ("-fno-pie", "-no-pie") if level == "-O0" else ()
    program = build.compile("test/hooks/jumps.c", *flags, str(library), link=True)
    result = job.mpirun(program, ranks=1, preload=False)

    def jump(n):
        return (n, {"jumper": (n, {"leaf": n})})

    large = (2, {"leaf": 2})
    assert counts(result.profile) == {"main": 1} | tree(
        "main/",
        {
            "then_large": (2, {"middle": jump(2), "large_frame": large}),
            "then_same_again": (2, {"middle": jump(6)}),
            "then_another_from_the_same_place": (
                2,
                {"jumper": (2, {"leaf": 2}), "leaf": 2, "middle": jump(2), "large_frame": large},
            ),
            "then_callback": (2, {"middle": jump(2), "compare": 2}),
            "then_mpi": (2, {"middle": jump(2)}),
            "then_timer": (2, {"middle": jump(2), "timer": 2}),
            "recursive": (12, {"leaf": 4}),
            "grows_its_frame": (2, {"leaf": 6}),
            "aligned": (2, {"leaf": 2}),
            "has_inlines": (
                2,
                {"outer_inline": (4, {"inner_inline": (8, {"leaf": 8})}), "leaf": 2},
            ),
            "in_library": (2, {"hidden_in_library": (2, {"leaf": 2})}),
        },
    )
    barriers = result.profile.calls.query("function == 'MPI_Barrier'")
    assert dict(zip(barriers.region, barriers["count"])) == {"main/then_mpi": 2}
    hidden = result.profile.regions.query("name == 'hidden_in_library'").iloc[0]
    place = f"{os.path.basename(hidden.file)}:{hidden.line}"
    assert place == line_of("test/hooks/library.c", "static void hidden_in_library")
    assert result.warnings == []


@pytest.mark.parametrize(
    ("compiler", "level"), [("g++", "-O2"), ("clang++", "-O0"), ("clang++", "-O2")]
)
def test_tree_stays_right_after_exceptions(job, build, require, compiler, level):
    if build.sanitizers and compiler != "g++":
        pytest.skip("the build's sanitizers are GCC's")
    source = "test/hooks/exceptions.cpp"
    program = build.compile(source, HOOKS, level, link=True, compiler=require(compiler))
    result = job.run([program])

    step = {"solver::Grid::step": (3, {"solver::Grid::fail": 3})}
    found = {path: n for path, n in counts(result.profile).items() if "rankscope::" not in path}
    assert found == {"main": 1} | tree(
        "main/",
        step
        | {"solver::recover<int>": 3, "solver::guarded": (3, {"scoped": (3, step)}), "handler": 3},
    )
    assert result.warnings == []


def test_fortran_procedures_have_their_source_names(job, build, require):
    program = build.compile("test/hooks/model.f90", HOOKS, compiler=require("gfortran"))
    expected = {"main": (1, {"model": (1, {"advance": (4, {"inner": 4}), "report": 1})})}
    assert counts(preloaded(job, program).profile) == tree("", expected)


@pytest.mark.sanitized
def test_named_regions_cross_function_boundaries(job, build):
    result = job.run([build.compile("test/hooks/timers.c", HOOKS, link=True)])
    halo = (3, {"work": 3, "timer_stop": 3})
    assert counts(result.profile) == {"main": 1} | tree(
        "main/",
        {
            "begin_phase": (3, {"timer_start": 3}),
            "solve": (3, {"work": 3, "timer_start": 3, "halo": halo, "timer_stop": 3}),
            "ends inside": (1, {"stops_and_goes_on": 1}),
            "stops_and_goes_on": (0, {"work": 1}),
            "starts_and_goes_on": (1, {"begins inside": (0, {"work": 1})}),
            "begins inside": (1, {"work": 1}),
            "work": 1,
        },
    )
    regions = result.profile.regions.set_index("path")
    assert regions.time["main/solve"] >= regions.time["main/solve/halo"] > 0
    assert regions.self_time.sum() == pytest.approx(regions.time["main"])
    assert result.warnings == []


def test_own_allocator_signals_threads_and_coroutines_do_no_harm(job, build):
    program = build.compile("test/hooks/hostile.c", HOOKS, "-O0", "-pthread", compiler="gcc")
    result = preloaded(job, program, timeout=20)
    expected = {"step": (90000, {"leaf": 90000}), "troubled": 1, "switches": 1, "leaf": 1}
    assert counts(result.profile) == {"main": 1, "main/deep": 65534} | tree("main/", expected)
    assert qualities(result.profile)["deep"] == "throttled"
    worker = {"worker": (3, {"step": (300, {"leaf": 300})})}
    assert counts(result.profile, thread=1) == tree("", worker)
    (warning,) = result.warnings
    assert "coroutines" in warning


@pytest.fixture(scope="module")
def frequent(build):
    return build.compile("test/hooks/frequent.c", HOOKS, "-O0", compiler="gcc")


def by_name(profile):
    return profile.regions.groupby("name")["count"].sum().to_dict()


ALL = {"main": 1, "step": 3, "solve_pressure": 3, "solve_velocity": 3, "rare": 3}
FREQUENT = {"tiny": 300000, "fibonacci": 30 * 21891}


@pytest.mark.sanitized
def test_tiny_frequent_functions_are_throttled_and_marked(job, frequent):
    result = preloaded(job, frequent)
    found = by_name(result.profile)
    assert {name: found[name] for name in ALL} == ALL
    assert all(100000 <= found[name] < FREQUENT[name] for name in FREQUENT)
    assert qualities(result.profile) == dict.fromkeys(ALL, "exact") | dict.fromkeys(
        FREQUENT, "throttled"
    )
    assert "RANKSCOPE_THROTTLE=off" in result.stderr


def test_throttling_can_be_switched_off(job, frequent):
    profile = preloaded(job, frequent, THROTTLE="off").profile
    assert by_name(profile) == ALL | FREQUENT
    assert set(profile.regions.quality) == {"exact"}


@pytest.mark.parametrize(
    ("settings", "paths"),
    [
        ({"INCLUDE": "solve_*"}, {"solve_pressure", "solve_velocity"}),
        ({"INCLUDE": ' "Main; SOLVE_*"\r\n', "EXCLUDE": "*velo*"}, {"main", "main/solve_pressure"}),
        ({"EXCLUDE": "t?ny fib*,s*"}, {"main", "main/rare"}),
        ({"INCLUDE": "file:hooks/freq*.c", "EXCLUDE": "[!r]*"}, {"rare"}),
    ],
)
def test_patterns_select_functions(job, frequent, settings, paths):
    result = preloaded(job, frequent, **settings)
    assert set(result.profile.regions.path) == paths
    assert result.warnings == []


def test_patterns_that_select_nothing_get_a_warning(job, frequent):
    result = preloaded(job, frequent, INCLUDE="solve")
    assert result.profile.regions.empty
    (warning,) = result.warnings
    assert "RANKSCOPE_INCLUDE=solve matched no function" in warning


def test_switched_off_it_does_nothing(job, frequent):
    result = preloaded(job, frequent, ENABLE="off")
    assert (result.files, result.stderr) == ([], "")


@pytest.mark.sanitized
def test_xl_hooks(job, build):
    result = job.run([build.compile("test/hooks/xl.c", "-pthread", link=True)])
    found = counts(result.profile)
    assert 100000 <= found.pop("program/tiny") < 200000
    expected = {
        "solve": (1, {"kernel": 1}),
        "first": 1,
        "second": 1,
        "catcher": (1, {"thrower": 1, "cleanup": 1}),
        "outlined_body": (2, {"call": 2}),
    }
    assert found == {"program": 1} | tree("program/", expected)
    assert counts(result.profile, thread=1) == {"solve": 0, "solve/kernel": 1}
    solve = result.profile.regions.query("path == 'program/solve'").iloc[0]
    assert (solve.file, solve.line) == ("solve.f90", 20)
    assert qualities(result.profile)["tiny"] == "throttled"
    (warning,) = result.warnings
    assert "unprintable" in warning


def random_program(seed, size=14):
    """C++ source whose functions call, throw and catch at random, and the tree that it makes."""
    choose = random.Random(seed)
    bodies = [
        [
            (choose.choice(["call", "call", "try"]), choose.randrange(number + 1, size))
            for _ in range(choose.randrange(1, 4) if number < size - 1 else 0)
        ]
        + [("throw", 0)] * (choose.random() < 0.3)
        for number in range(size)
    ]
    bodies[0] = [("try", callee) for callee in range(1, size)] * 2
    statements = {
        "call": "f{}();",
        "try": "try {{ f{}(); }} catch (int) {{}}",
        "throw": "if (v) throw 1;",
    }
    source = "volatile int v = 1;\n"
    for number in reversed(range(size)):
        room = f"volatile char room[{choose.choice([1, 40, 3000])}]; room[0] = 1;"
        body = " ".join(statements[kind].format(callee) for kind, callee in bodies[number])
        source += f"__attribute__((noinline)) void f{number}() {{ {room} {body} }}\n"
    expected = {"main": 1}

    def returns(number, parent):
        path = f"{parent}/f{number}"
        expected[path] = expected.get(path, 0) + 1
        for kind, callee in bodies[number]:
            if kind == "throw" or (not returns(callee, path) and kind == "call"):
                return False
        return True

    returns(0, "main")
    return source + "int main() { f0(); }\n", expected


@pytest.mark.parametrize("seed", range(4))
def test_random_exceptions_give_the_tree_of_the_source(job, build, require, tmp_path, seed):
    source, expected = random_program(seed)
    (tmp_path / "random.cpp").write_text(source)
    level = f"-O{2 * (seed % 2)}"
    program = build.compile(tmp_path / "random.cpp", HOOKS, level, compiler=require("clang++"))
    assert counts(preloaded(job, program).profile) == expected

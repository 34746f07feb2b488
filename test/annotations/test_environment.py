"""Our getenv is the C library's for everyone but Kokkos and NVTX."""

SOURCE = "test/annotations/environment.c"


def test_others_see_the_environment_as_it_is_however_early_they_ask(build, alone):
    library = build.compile(SOURCE, "-DLIBRARY", "-shared", "-fPIC", "-Wl,-z,now", compiler="cc")
    program = build.compile(SOURCE, "-Wl,--no-as-needed", library, compiler="cc")
    result = alone(program, env={"NAME": "a=b"})
    assert (result.stdout, result.stderr) == ("a=b unset\n1\n0\n0\n", "")

"""EasyBuild's installation and our own module file, both under Lmod."""

import os

import rankscope


def in_lmod(job, lmod, modules, script, **variables):
    module = f'module() {{ eval "$({lmod} bash "$@")"; }}'
    env = {"MODULEPATH": str(modules), "HOME": str(job.directory), **variables}
    return job.run(["bash", "-ec", f"{module}\n{script}"], env)


def test_our_module_file(build, job, lmod, example, check_example):
    prefix, modules = job.directory / "prefix", job.directory / "modules"
    job.run(["cmake", "--install", build.directory, "--prefix", prefix])
    (modules / "rankscope").mkdir(parents=True)
    (file,) = prefix.glob("share/modulefiles/rankscope/*")
    (modules / "rankscope" / file.name).symlink_to(file)
    script = f"""
        unset MANPATH XDG_DATA_DIRS
        module load rankscope/{rankscope.__version__}
        which rankscope-run; man -w rankscope-run; man -w man >/dev/null; echo $XDG_DATA_DIRS
        {example}
        module unload rankscope
        [[ $PATH$PKG_CONFIG_PATH$XDG_DATA_DIRS != *{prefix}* ]]
    """
    result = in_lmod(job, lmod, modules, script)
    assert result.stdout.splitlines()[:3] == [
        f"{prefix}/bin/rankscope-run",
        f"{prefix}/share/man/man1/rankscope-run.1",
        f"{prefix}/share:/usr/local/share:/usr/share",
    ]
    check_example(result)


def test_easybuild(job, lmod, made, require, example, check_example):
    prefix = job.directory / "easybuild"
    options = [f"--prefix={prefix}", "--modules-tool=Lmod", "--ignoreconfigfiles=*", "--parallel=2"]
    options += ["--allow-modules-tool-mismatch"]
    options += ["--allow-use-as-root-and-accept-consequences"] if os.geteuid() == 0 else []
    env = {"HOME": str(job.directory), "PYTHONPATH": ""}
    job.run([require("eb"), made("Rankscope-*.eb"), *options], env, timeout=1200)
    script = f"module load Rankscope; which rankscope-run\n{example}"
    result = in_lmod(job, lmod, prefix / "modules/all", script)
    assert result.stdout.startswith(f"{prefix}/software/Rankscope/{rankscope.__version__}/bin/")
    check_example(result)

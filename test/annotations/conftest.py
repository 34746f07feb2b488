import pytest


@pytest.fixture(scope="session")
def other_tool(build):
    return build.compile("test/annotations/other_tool.c", "-shared", "-fPIC", compiler="cc")


@pytest.fixture
def alone(job):
    """Runs a program as one rank with no launcher, which is quicker."""

    def run(*command, preload=job.build.preload, env=None, **settings):
        variables = {"LD_PRELOAD": preload, "OMPI_MCA_ess_singleton_isolated": "1", **(env or {})}
        return job.run(command, env=variables, **settings)

    return run


@pytest.fixture(scope="session")
def counts():
    return lambda result: result.profile.regions.groupby("path")["count"].sum().to_dict()

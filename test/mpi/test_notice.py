"""The notice at finalize. With a file of its own, its minute passes beside other tests."""


def test_after_a_minute_one_notice_gives_the_likely_cause_and_the_cure(job, ring):
    result = job.mpirun(ring, 0, 63, ranks=3)
    (notice,) = result.warnings
    assert "librar" in notice and "RANKSCOPE_TIMEOUT" in notice
    assert result.profile.meta["complete"]

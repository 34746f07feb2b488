"""A job warns once a topic, whichever of its ranks have the trouble."""


def test_the_writer_speaks_for_ranks_that_printed_nothing(build, job):
    program = build.compile("test/output/programs/ring.c", link=True)
    others = [":", "-n", "2", "env", "RANKSCOPE_PIN=cire", program]
    result = job.mpirun(program, *others, ranks=1, preload=False, POLLS="sometimes")
    polls, pin = result.warnings
    assert "RANKSCOPE_POLLS" in polls
    assert "RANKSCOPE_PIN" in pin
    assert pin.endswith("(rank 1 and 1 more)")

    warnings = result.profile.warnings.set_index("topic")
    assert warnings.ranks.to_dict() == {"RANKSCOPE_POLLS": 3, "RANKSCOPE_PIN": 2}
    assert warnings.first_rank["RANKSCOPE_PIN"] == 1

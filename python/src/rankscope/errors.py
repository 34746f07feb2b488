"""What the package raises. The command prints these as one line, without a traceback."""


class ProfileError(ValueError):
    """A profile cannot be read, or lacks what was asked of it. The message names the cause."""


class ProfileNotFoundError(ProfileError, FileNotFoundError):
    """There is no such file."""


class AbsentError(ProfileError):
    """The run did not measure what was asked for. Reports show the message in its place."""

"""Failures that the command line reports in a sentence, without a traceback."""

import errno

__all__ = ["InputError"]


class InputError(ValueError):
    """Something is wrong with what the user gave. Each fault names its place and its remedy."""

    def __init__(self, *faults: str) -> None:
        super().__init__("\n".join(faults))
        self.faults = faults


def unwritable(path: object, error: OSError) -> InputError:
    """Say why a file or folder could not be written, and what to do about it."""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    remedy = "Make room on the disk" if full else "Close any of its files that are open"
    return InputError(
        f"{path}: cannot be written ({error.strerror or error}), and was left as it was. "
        f"{remedy}, or choose another place."
    )

"""Failures that the command line reports in a sentence, without a traceback."""

__all__ = ["InputError"]


class InputError(ValueError):
    """Something is wrong with what the user gave. Each fault names its place and its remedy."""

    def __init__(self, *faults: str) -> None:
        super().__init__("\n".join(faults))
        self.faults = faults

"""The failure that users can mend themselves."""

__all__ = ["ModelUnavailableError"]


class ModelUnavailableError(OSError):
    """A pretrained model is neither on disk nor to be downloaded; the message has the remedy."""

"""The failures that users can mend themselves."""

__all__ = ["ModelUnavailableError", "SettingError"]


class ModelUnavailableError(OSError):
    """A pretrained model is neither on disk nor to be downloaded; the message has the remedy."""


class SettingError(ValueError):
    """The device or scheduler that was asked for cannot be used; the message has the remedy."""

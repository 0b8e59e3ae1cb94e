"""The one error of this package."""


class EventError(ValueError):
    """A sheet that cannot be read, or a draw that cannot be made. The message names the cause."""

"""The one error that `ml` raises on purpose."""


class DataError(ValueError):
    """The data or the options cannot give a model. The message tells a user what to do."""

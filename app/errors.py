"""The errors that users see. Each message names the cause and says what to do."""

from typing import Any


class MatineeError(Exception):
    """HTTP turns these into problem documents, and the command line into one line of text."""

    status = 500

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details


class Unauthorized(MatineeError):
    status = 401


class Forbidden(MatineeError):
    status = 403


class NotFound(MatineeError):
    status = 404


class Conflict(MatineeError):
    status = 409


class TooLarge(MatineeError):
    status = 413


class Invalid(MatineeError):
    status = 422


class Busy(MatineeError):
    status = 429


class Unavailable(MatineeError):
    status = 503


class Damaged(Unavailable):
    """Stored bytes no longer match their checksum."""

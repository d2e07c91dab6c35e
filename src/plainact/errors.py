"""The exception for problems that the user can correct."""


class PlainactError(Exception):
    """An error whose message names the file or option at fault, so it needs no traceback."""

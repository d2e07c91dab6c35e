"""The translation of errors and interrupts into one-line messages and exit statuses."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from plainact.errors import PlainactError

ERROR_STATUS, INTERRUPTED_STATUS, BROKEN_PIPE_STATUS = 1, 130, 141
INTERRUPTED_MESSAGE = "\nplainact: stopped."


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Flush stdout after the block. On an expected error, report it and raise SystemExit."""
    try:
        try:
            yield
        finally:
            _flush_stdout()
    except PlainactError as error:
        _print_error(f"plainact: {error}")
        sys.exit(ERROR_STATUS)
    except KeyboardInterrupt as interrupt:
        _print_error(" ".join([INTERRUPTED_MESSAGE, *getattr(interrupt, "__notes__", ())]))
        sys.exit(INTERRUPTED_STATUS)
    except BrokenPipeError:  # a consumer such as `head` has exited
        sys.exit(BROKEN_PIPE_STATUS)
    except OSError as error:
        location = f"{error.filename}: " if error.filename else ""
        _print_error(f"plainact: {location}{error.strerror or error}.")
        sys.exit(ERROR_STATUS)


@contextmanager
def handle_interrupts() -> Iterator[None]:
    """Replace Python's default SIGINT handler, during the block, with one safe for imports."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        with suppress(ValueError):  # only the main thread can set a handler
            signal.signal(signal.SIGINT, _raise_interrupt)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is _raise_interrupt:
            with suppress(ValueError):
                signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def add_resume_hint() -> Iterator[None]:
    """Add to the message for an interrupt of the block that the command can be resumed."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note("Run the same command to resume.")
        raise


def _raise_interrupt(_signal_number: int, frame: FrameType | None) -> None:
    """Raise KeyboardInterrupt, or exit immediately if `frame` is inside an import.

    An extension module that is initializing can discard the exception, convert it to
    ImportError, or abort the process.
    """
    while frame:
        if frame.f_code.co_filename == "<frozen importlib._bootstrap>":
            _print_error(INTERRUPTED_MESSAGE)
            os._exit(INTERRUPTED_STATUS)
        frame = frame.f_back
    raise KeyboardInterrupt


def _flush_stdout() -> None:
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        # Discard the buffer, or the interpreter reports the same error again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        error.filename = "standard output"
        raise


def _print_error(message: str) -> None:
    with suppress(OSError):  # stderr may be on the full device too
        print(message, file=sys.stderr, flush=True)

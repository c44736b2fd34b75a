"""The library's errors. Each is also the built-in exception that Python code would expect."""

import inspect
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """The base of pointcl's errors. The message names the operation or file, and the bad value."""


class ArgumentError(Error, ValueError):
    """An option or argument is out of range."""


class DataError(Error, ValueError):
    """A file or a cloud cannot be used as it is."""


class UnsupportedError(Error, ValueError):
    """Valid input that this build cannot handle, or input past a stated limit."""


class FileError(Error, OSError):
    """The system refused a read or a write."""


class DeviceError(Error, RuntimeError):
    """No OpenCL device matches, its driver failed, or it was used after a fork."""


class OutOfMemoryError(Error, MemoryError):
    """The work does not fit the memory budget or the device."""


class DataWarning(UserWarning):
    """Something about the data that does not stop the work."""


_this_thread = threading.local()


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Keeps this thread's warnings back. warnings.catch_warnings() would change those of all threads."""
    messages: list[str] = []
    _this_thread.messages = messages
    try:
        yield messages
    finally:
        del _this_thread.messages


def warn(message: str) -> None:
    """Warns at the first line outside this package."""
    if hasattr(_this_thread, "messages"):
        _this_thread.messages.append(message)
        return
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "pointcl":
        level, frame = level + 1, frame.f_back
    warnings.warn(message, DataWarning, stacklevel=level)

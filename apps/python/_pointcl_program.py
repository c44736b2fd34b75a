"""Starts the wheel's programs. It lies outside the package, so that `pointcl` does not wait for NumPy."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "pointcl", "bin", "pointcl")
    os.execv(program, ["pointcl", *sys.argv[1:]])


def torch_main() -> int:
    try:
        from pointcl.torch.__main__ import main
    except ModuleNotFoundError as error:
        sys.exit(f"pointcl-torch: {error}")
    return main()

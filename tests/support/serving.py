"""A running `pointcl serve`."""

import contextlib
import re
import subprocess

from program import PROGRAM


@contextlib.contextmanager
def serving(*arguments, model="street", port=0, **options):
    """Yields the process and its address. `options` go to Popen."""
    command = [str(word) for word in (PROGRAM, "serve", model, "--port", port, *arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            line = process.stdout.readline()
            address = re.search(r"\S+:\d+", line)
            assert address, f"The server gave no address: {line!r}"
            yield process, address[0]
        finally:
            process.kill()

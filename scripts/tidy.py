"""Runs clang-tidy on C++ files, and remembers those that passed.

Usage: tidy.py BUILD_FOLDER FILE...

A file is checked again when it, a header it includes, its flags, the checks or clang-tidy change.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"  # older ones also walk system headers, which takes three times as long
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pointcl-tidy"


def flags_by_file(build: Path) -> dict[Path, list[str]]:
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): shlex.split(entry["command"]) for entry in entries}
    return {file: words[1 : words.index("-o")] for file, words in commands.items()}


def passes(file: Path, flags: list[str], setup: bytes) -> bool:
    # With comments, since they can hold NOLINT.
    source = subprocess.check_output(["c++", "-E", "-P", "-C", "-dD", *flags, file])
    mark = CACHE / hashlib.sha256(setup + " ".join(flags).encode() + source).hexdigest()
    if mark.exists():
        return True
    result = subprocess.run([TIDY, "--quiet", file, "--", *flags], capture_output=True, text=True)
    if result.returncode == 0:
        mark.touch()
    else:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    flags = flags_by_file(Path(sys.argv[1]))
    # For what this configuration does not build.
    plain = ["-std=c++20", "-Ilib/include", "-Ilib", "-Itests", "-DPOINTCL_HAS_LASZIP=0"]
    setup = subprocess.check_output([TIDY, "--version"]) + Path(".clang-tidy").read_bytes()
    CACHE.mkdir(parents=True, exist_ok=True)
    files = [Path(name).resolve() for name in sys.argv[2:]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda file: passes(file, flags.get(file, plain), setup), files))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

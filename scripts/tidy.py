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
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

TIDY = "clang-tidy-22"  # older ones also walk system headers, which takes three times as long
CLANG = "clang++-22"
COMMON_HEADERS = """algorithm array atomic bit chrono cmath condition_variable filesystem functional map
    memory mutex numeric optional random ranges set span string thread vector fmt/format.h fmt/ranges.h"""
PRECOMPILING = Lock()
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pointcl-tidy"


def flags_by_file(build: Path) -> dict[Path, list[str]]:
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): shlex.split(entry["command"]) for entry in entries}
    return {file: words[1 : words.index("-o")] for file, words in commands.items()}


@cache
def digest_of(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest()


def mark_of(file: Path, flags: list[str], setup: bytes) -> Path:
    rule = subprocess.check_output(["c++", "-M", "-MT", "rule", *flags, file], text=True)
    sources = shlex.split(rule.replace("\\\n", ""))[1:]
    return (
        CACHE
        / hashlib.sha256(setup + " ".join(flags).encode() + b"".join(map(digest_of, sources))).hexdigest()
    )


@cache
def precompiled(folder: Path, language_flags: tuple[str, ...]) -> Path:
    """The headers that most files parse, which saves a quarter of the time."""
    output = folder / hashlib.sha256(" ".join(language_flags).encode()).hexdigest()
    header = output.with_suffix(".hpp")
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS.split()))
    subprocess.check_call([CLANG, "-fpch-instantiate-templates", *language_flags, header, "-o", output])
    return output


def passes(file: Path, flags: list[str], setup: bytes, scratch: Path) -> bool:
    mark = mark_of(file, flags, setup)
    if mark.exists():
        return True
    language_flags = tuple(
        flag for flag in flags if flag.startswith(("-std", "-O", "-f", "-m", "-DFMT", "-DNDEBUG"))
    )
    with PRECOMPILING:
        headers = precompiled(scratch, language_flags)
    command: list[str | Path] = [TIDY, "--quiet", file, "--", *flags, "-include-pch", headers]
    result = subprocess.run(command, capture_output=True, text=True)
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
    with ThreadPoolExecutor(os.cpu_count()) as pool, TemporaryDirectory() as scratch:
        results = list(
            pool.map(lambda file: passes(file, flags.get(file, plain), setup, Path(scratch)), files)
        )
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

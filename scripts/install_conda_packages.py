"""Installs conda-forge packages into a folder, without conda.

Usage: install_conda_packages.py [--with-dependencies] FOLDER SPEC...

A library that we link comes alone: it needs only the C++ runtime, and the system's must stay the one in use.
A program that we run needs its dependencies.
"""

import argparse
import asyncio
import os
import shutil
from pathlib import Path

import rattler


async def install(folder: Path, specs: list[str], with_dependencies: bool) -> None:
    names = {spec.split()[0] for spec in specs}
    solution = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    wanted = [record for record in solution if record.name.normalized in names]
    cache = folder / "downloads"
    records = solution if with_dependencies else wanted
    await rattler.install(records, target_prefix=folder, cache_dir=cache, show_progress=False)
    for record in wanted:
        licences = cache / f"{record.name.normalized}-{record.version}-{record.build}" / "info" / "licenses"
        shutil.copytree(licences, folder / "share" / "licenses" / record.name.normalized, dirs_exist_ok=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--with-dependencies", action="store_true")
    parser.add_argument("folder", type=Path)
    parser.add_argument("specs", nargs="+")
    arguments = parser.parse_args()
    asyncio.run(install(arguments.folder.resolve(), arguments.specs, arguments.with_dependencies))
    # Rattler's threads cannot be stopped, and now and then crash an interpreter that is shutting down.
    os._exit(0)

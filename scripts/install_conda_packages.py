"""Installs conda-forge packages into a folder, without conda and without their dependencies.

Usage: install_conda_packages.py FOLDER SPEC...

What we take needs only the C++ runtime, and the system's must stay the one in use.
"""

import asyncio
import shutil
import sys
from pathlib import Path

import rattler


async def install(folder: Path, specs: list[str]) -> None:
    names = {spec.split()[0] for spec in specs}
    solution = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    wanted = [record for record in solution if record.name.normalized in names]
    cache = folder / "downloads"
    await rattler.install(wanted, target_prefix=folder, cache_dir=cache, show_progress=False)
    for record in wanted:
        licences = cache / f"{record.name.normalized}-{record.version}-{record.build}" / "info" / "licenses"
        shutil.copytree(licences, folder / "share" / "licenses" / record.name.normalized, dirs_exist_ok=True)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).resolve(), sys.argv[2:]))

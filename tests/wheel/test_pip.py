"""The three ways to install the package, each into a new environment and from a copy without .deps/."""

import os
import re
import shutil
import sys
import venv
from pathlib import Path

import laspy
import pytest
from program import BUILD, ROOT, assert_density, report, run

USE = """
import pointcl
cloud = pointcl.read("scan.laz")
cloud["density"] = pointcl.density(cloud, k=10)
pointcl.write("by-python.laz", cloud)
print(pointcl.__version__)
"""


def git(*arguments):
    return run("-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments, program="git").stdout


def copy_of_the_project(folder):
    for name in os.fsdecode(git("-C", ROOT, "ls-files", "-zco", "--exclude-standard")).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    for command in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        git("-C", folder, *command)
    return folder


@pytest.mark.parametrize("way", ["folder", "wheel", "git"])
def test_an_installed_package_works_without_its_source(way, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source = copy_of_the_project(tmp_path / "source")
    venv.create("environment")
    python, program = (tmp_path / "environment" / "bin" / name for name in ("python", "pointcl"))

    def pip(*arguments):
        run("-m", "pip", "--python", python, *arguments, program=sys.executable)

    # Built as the checkout was, and in the same place within it, the objects come from the compiler's cache.
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setenv("CCACHE_BASEDIR", str(tmp_path))
    configured = dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
    monkeypatch.setenv("CXX", configured["CMAKE_CXX_COMPILER"])
    strict = configured.get("CMAKE_COMPILE_WARNING_AS_ERROR", "OFF")
    settings = ["-Cbuild-dir=build", f"-Ccmake.define.CMAKE_COMPILE_WARNING_AS_ERROR={strict}"]
    if way == "wheel":
        pip("wheel", "--no-deps", *settings, source)
        pip("install", *Path().glob("pointcl-*.whl"))
    else:
        pip("install", *settings, source if way == "folder" else f"git+{source.as_uri()}")
    shutil.rmtree(source)

    run("simulate", "--points", 5000, "-o", "scan.laz", program=program)
    assert report("density", "scan.laz", "-o", "by-program.laz", program=program)["points"] == 5000
    run("density", program=program, status=2)
    version = run("-c", USE, program=python).stdout.decode().strip()
    for name in ("by-program.laz", "by-python.laz"):
        assert_density(laspy.read(name)["density"], laspy.read(name).xyz)

    (package,) = Path("environment").glob("lib/*/site-packages/pointcl")
    assert package.with_name(f"pointcl-{version}.dist-info").is_dir()
    assert (package / "py.typed").exists() and "def density(" in (package / "_core.pyi").read_text()
    assert (
        str(ROOT)
        not in run(package / "bin" / "pointcl", *package.glob("*.so"), program="ldd").stdout.decode()
    )
    assert b"extra 'torch'" in run("convert", program=program.with_name("pointcl-torch"), status=1).stderr

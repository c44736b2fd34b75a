import shutil
from pathlib import Path

import laspy
import pytest
from program import BUILD, ROOT, assert_density, run


@pytest.mark.parametrize("way", ["install", "archive"])
def test_the_package_works_after_a_move(way, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if way == "install":
        run("--install", BUILD, "--prefix", tmp_path / "first" / "pointcl", program="cmake")
    else:
        run("--config", BUILD / "CPackConfig.cmake", "-B", tmp_path / "packed", program="cpack")
        shutil.unpack_archive(next(Path("packed").glob("*.tar.gz")), "first")
    prefix = next(Path("first").iterdir()).rename(tmp_path / "moved here")

    program = prefix / "bin" / "pointcl"
    assert str(ROOT) not in run(program, program="ldd").stdout.decode()
    run("simulate", "--points", 5000, "-o", "scan.laz", program=program)
    run("density", "scan.laz", "-o", "by-program.laz", "-o", "map.png", program=program)

    run(
        "-S",
        Path(__file__).parent / "consumer",
        "-B",
        "consumer",
        "-GNinja",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        program="cmake",
    )
    run("--build", "consumer", program="cmake")
    run(program="consumer/consumer")
    for name in ("by-program.laz", "out.laz"):
        result = laspy.read(name)
        assert_density(result["density"], result.xyz)
    assert b"car" in run(program="consumer/offload").stdout.split()


def test_without_laszip_a_laz_file_says_what_to_install(tmp_path):
    build = BUILD / "without-laszip"
    options = ["-DCMAKE_DISABLE_FIND_PACKAGE_LASzip=ON", "-DCMAKE_BUILD_TYPE=None"]
    run("-S", ROOT, "-B", build, "-GNinja", *options, program="cmake")
    run("--build", build, "--target", "pointcl_io", program="cmake")
    run("simulate", "--points", 100, "-o", tmp_path / "scan.laz")
    without = {"LD_LIBRARY_PATH": str(build / "lib")}
    assert b"LASzip" in run("info", tmp_path / "scan.laz", status=1, env=without).stderr
    run("simulate", "--points", 100, "-o", tmp_path / "scan.las", env=without)

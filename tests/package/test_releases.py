"""What was written against a release, or stored with it, still works. See tests/releases/README.md."""

import hashlib
import json
import shutil
import sys
from pathlib import Path

import laspy
import numpy as np
import pytest
from program import BUILD, ROOT, report, run
from public_names import json_keys, public_names

RELEASES = ROOT / "tests" / "releases"
DIGESTS = {"0.1": "45edae0c6a398e43127e89882ba491ebe562e2bfbdfea92cee5bad9e6884ca2d"}
TRAINING = (
    "scan.laz --class ground=2 --class other=1,3-6 --network unet:4-8 --voxel-size 2 --epochs 40".split()
)


@pytest.fixture(params=DIGESTS)
def release(request, in_empty_folder):
    """Its folder. What it stored is copied to the working one."""
    shutil.copytree(RELEASES / request.param / "stored", ".", dirs_exist_ok=True)
    return RELEASES / request.param


def test_its_files_are_unedited(release):
    digest = hashlib.sha256()
    for file in sorted(path for path in release.rglob("*") if path.is_file()):
        digest.update(file.relative_to(release).as_posix().encode() + file.read_bytes())
    assert digest.hexdigest() == DIGESTS[release.name], "Change the library, and never a release's files."


def test_its_names_remain(release):
    assert set((release / "names.txt").read_text().splitlines()) - public_names() == set()


def test_its_cpp_client_runs(release, tmp_path):
    run("--install", BUILD, "--prefix", tmp_path / "pointcl", program="cmake")
    run(
        "-S",
        release,
        "-B",
        "build",
        "-GNinja",
        f"-DCMAKE_PREFIX_PATH={tmp_path / 'pointcl'}",
        program="cmake",
    )
    run("--build", "build", program="cmake")
    run(program="build/client")


def test_its_python_client_runs(release):
    run(release / "client.py", program=sys.executable, env={"PYTHONPATH": str(BUILD / "python")})


def test_its_commands_give_their_keys(release):
    for command, keys in json.loads((release / "commands.json").read_text()).items():
        assert set(keys.split()) - json_keys(report(*command.split())) == set(), command


def test_its_segmenter_gives_the_same_answers(release):
    run("infer", "segmenter.safetensors", "scan.laz", "-o", "now.laz")
    now, then = laspy.read("now.laz"), laspy.read("segmented.laz")
    np.testing.assert_allclose(now["confidence"], then["confidence"], atol=1e-3)
    is_clear = then["confidence"] > 0.51
    np.testing.assert_array_equal(now["prediction"][is_clear], then["prediction"][is_clear])


def test_its_checkpoint_is_resumed(release):
    found = report("train", *TRAINING, "-o", "stopped.safetensors")
    assert 0 < found["resumed_steps"] < found["steps"]


def test_its_live_survey_keeps_its_poses(release):
    state = Path("site/.pointcl/state.json")
    then = json.loads(state.read_text())["scans"]
    # So small a distance could not find the stored pose again.
    run("watch", "site", "--once", "--refine", "--max-distance", 0.001)
    assert [scan["placed"] for scan in json.loads(state.read_text())["scans"]] == [
        scan["placed"] for scan in then
    ]

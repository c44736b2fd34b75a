"""The examples, built against the installed package as a user would."""

import numpy as np
import pytest
from program import BUILD, DATA, ROOT, needs_data, run
from scipy.spatial import KDTree

MODEL = ROOT / "models" / "street.safetensors"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    run("--install", BUILD, "--prefix", folder / "pointcl", program="cmake")
    prefix = f"-DCMAKE_PREFIX_PATH={folder / 'pointcl'}"
    run("-S", ROOT / "examples", "-B", folder / "build", "-GNinja", prefix, program="cmake")
    run("--build", folder / "build", program="cmake")
    return lambda name, *arguments: run(*arguments, program=folder / "build" / name).stdout.decode()


@pytest.fixture(params=["simulated", pytest.param("real", marks=needs_data)])
def frame(request):
    """Also saved as frame.bin."""
    if request.param == "real":
        rows = np.fromfile(DATA / "sequence" / "velodyne" / "000000.bin", "<f4").reshape(-1, 4)
    else:
        run("simulate", "--scene", "street", "--points", 60_000, "-o", "frame.npy")
        rows = np.pad(np.load("frame.npy"), [(0, 0), (0, 1)]).astype("<f4")
    rows.tofile("frame.bin")
    return rows[:, :3].astype(float)


def test_density_finds_the_thinnest_point(example, frame):
    spacing = KDTree(frame).query(frame, 11)[0][:, 1:].mean(axis=1)
    words = example("density", "frame.bin").split()
    assert int(words[1]) == spacing.argmax()
    assert float(words[-2]) == pytest.approx(spacing.max(), rel=1e-4)


def test_the_chain_labels_spread_keypoints_as_infer_does(example, frame):
    rows, names = np.loadtxt(example("chain", MODEL, "frame.bin").splitlines(), str).T
    rows = rows.astype(int)
    assert len(rows) == 512
    gaps = np.full(len(frame), np.inf)
    for last, picked in zip(rows, rows[1:], strict=False):
        gaps = np.minimum(gaps, np.linalg.norm(frame - frame[last], axis=1))
        assert gaps[picked] == pytest.approx(gaps.max(), rel=1e-5)

    run("infer", MODEL, "frame.bin", "-o", "codes.npy")
    around = np.load("codes.npy")[KDTree(frame).query(frame[rows], 8)[1]]
    unanimous = (around == around[:, :1]).all(axis=1)
    codes = np.array([{"background": 0, "car": 65, "person": 66}[name] for name in names])
    assert 65 in codes[unanimous]
    np.testing.assert_array_equal(codes[unanimous], around[unanimous, 0])


def test_the_planner_bends_its_path_around_the_crate(example):
    path = np.loadtxt(example("planner").splitlines())
    np.testing.assert_array_equal(path[[0, -1]], [[-5, 0, 0], [5, 0, 0]])
    assert np.linalg.norm(np.maximum(abs(path) - 1, 0), axis=1).min() == pytest.approx(0.5, abs=1e-3)
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.5

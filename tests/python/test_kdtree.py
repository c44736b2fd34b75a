"""pointcl.KDTree beside SciPy's."""

import pickle

import numpy as np
import pointcl
import pytest
from program import DATA, assert_lengths, needs_data
from scipy import spatial


def trees(points):
    return pointcl.KDTree(points, leafsize=16), spatial.KDTree(points, leafsize=16)


def assert_same_answer(found, wanted):
    for ours, theirs in zip(found, wanted, strict=True):
        assert (type(ours), np.shape(ours)) == (type(theirs), np.shape(theirs))
        assert np.asarray(ours).dtype == np.asarray(theirs).dtype
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-5)


@pytest.mark.parametrize("k", [1, 2, 10, [1], [3, 1, 7], np.int64(4)])
@pytest.mark.parametrize("shape", [(), (1,), (0,), (4500,), (4, 5)])
@pytest.mark.parametrize("bound", [np.inf, 0.5])
def test_queries(xyz, k, shape, bound):
    queries = np.random.default_rng(5).random((*shape, 3)) * [20, 20, 2] + xyz.min(axis=0)
    assert_same_answer(
        *(tree.query(queries, k, distance_upper_bound=bound, workers=-1) for tree in trees(xyz))
    )


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("count", [0, 1, 4])
def test_too_few_points_and_fewer_dimensions(dimensions, count):
    points, queries = np.split(np.random.default_rng(6).random((5000, dimensions)), [count])
    assert_same_answer(*(tree.query(queries, 6) for tree in trees(points)))


@pytest.mark.parametrize("count", [1, 2, 5, 3000])
@pytest.mark.parametrize("k", [1, 2, 10, [3, 1]])
@pytest.mark.parametrize("bound", [np.inf, 0.5])
def test_the_points_as_their_own_queries(xyz, count, k, bound):
    assert_same_answer(
        *(tree.query(xyz[:count], k, distance_upper_bound=bound) for tree in trees(xyz[:count]))
    )


def test_the_callers_floats_may_change_after_the_build():
    points = np.random.default_rng(7).random((200, 3), np.float32)
    both = trees(points)
    points += 0.1
    assert_same_answer(*(tree.query(points, 3) for tree in both))


def test_a_bound_is_strict_and_a_radius_is_not():
    lattice = np.indices((6, 6)).reshape(2, -1).T
    ours, theirs = trees(lattice)
    for bound in (0, 1):
        assert_same_answer(*(tree.query(lattice, 3, distance_upper_bound=bound) for tree in (ours, theirs)))
    for radius in (0, 1, 1 - 1e-9, np.inf):
        assert ours.query_pairs(radius) == theirs.query_pairs(radius)
        assert ours.count_neighbors(ours, radius) == theirs.count_neighbors(theirs, radius)


def test_balls(xyz):
    ours, theirs = trees(xyz)
    queries = xyz[:60].reshape(6, 10, 3) + 0.05
    for radius in (0.8, np.geomspace(0.01, 3, 10)):
        found = ours.query_ball_point(queries, radius)
        assert found.dtype == object and found.tolist() == theirs.query_ball_point(queries, radius).tolist()
        lengths = [tree.query_ball_point(queries, radius, return_length=True) for tree in (ours, theirs)]
        assert np.array_equal(*lengths)
    assert ours.query_ball_point(xyz[0], 1) == sorted(theirs.query_ball_point(xyz[0], 1))
    assert ours.query_ball_point(xyz[0], 1, return_length=True) == len(theirs.query_ball_point(xyz[0], 1))
    other_ours, other_theirs = trees(xyz[:500] + 0.1)
    assert ours.query_ball_tree(other_ours, 0.5) == list(
        map(sorted, theirs.query_ball_tree(other_theirs, 0.5))
    )
    radii = [0.1, 0.5]
    assert np.array_equal(
        ours.count_neighbors(other_ours, radii), theirs.count_neighbors(other_theirs, radii)
    )
    assert ours.query_pairs(0.3, output_type="ndarray").tolist() == sorted(map(list, theirs.query_pairs(0.3)))


def test_attributes_and_pickling(xyz):
    ours, theirs = trees(xyz.astype(np.float32))
    ours = pickle.loads(pickle.dumps(ours))
    for name in ("n", "m", "leafsize", "data", "mins", "maxes"):
        assert np.array_equal(getattr(ours, name), getattr(theirs, name))
    assert ours.data.dtype == np.float64 and ours.query(ours.data[9])[0] == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: pointcl.KDTree(np.eye(4)), "4 dimensions"),
        (lambda: pointcl.KDTree([[0, np.nan]]), "finite"),
        (lambda: pointcl.KDTree(np.eye(3), boxsize=2), "periodic"),
        (lambda: pointcl.KDTree(np.eye(3)).query([0, 0]), "length 3"),
        (lambda: pointcl.KDTree(np.eye(3)).query([0, 0, np.inf]), "finite"),
        (lambda: pointcl.KDTree(np.eye(3)).query([0, 0, 0], 0), "k must"),
        (lambda: pointcl.KDTree(np.eye(3)).query([0, 0, 0], p=1), "Euclidean"),
        (lambda: pointcl.KDTree(np.eye(2000, 3)).query([0, 0, 0], 1025), "1024"),
    ],
)
def test_what_cannot_follow_scipy_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@needs_data
def test_a_real_scan_with_duplicates():
    xyz = pointcl.read(DATA / "scans" / "room_scan1.pcd").xyz
    (distances, indices), (wanted, _) = (tree.query(xyz, 10, workers=-1) for tree in trees(xyz))
    assert_lengths(distances, wanted, xyz)
    assert_lengths(distances, np.linalg.norm(xyz[indices] - xyz[:, None], axis=2), xyz)


def test_pairs_are_counted_in_shells_and_bad_values_are_named(xyz):
    ours, theirs = pointcl.KDTree(xyz), spatial.KDTree(xyz)
    radii = np.ptp(xyz, axis=0).max() * np.array([0, 0.02, 0.05])
    wanted = theirs.count_neighbors(theirs, radii, cumulative=False)
    assert np.array_equal(ours.count_neighbors(ours, radii, cumulative=False), wanted)
    with pytest.raises(ValueError, match="ascend"):
        ours.count_neighbors(ours, radii[::-1], cumulative=False)
    with pytest.raises(ValueError, match="negative"):
        ours.query_pairs(-1)
    with pytest.raises(ValueError, match="within 5e"):
        ours.query([0, -1e20, 0])

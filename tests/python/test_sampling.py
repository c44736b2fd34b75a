import numpy as np
import pointcl
import pytest
from pytest import approx
from scipy.spatial.distance import cdist


@pytest.fixture
def clouds():
    return np.random.default_rng(7).random((3, 400, 3), np.float32)


def farthest(points, count, first=0):
    between, rows = cdist(points, points), [first]
    while len(rows) < count:
        rows.append(int(between[rows].min(axis=0).argmax()))
    return rows


def test_farthest_points_count_within_their_cloud(clouds, xyz):
    assert pointcl.farthest_point_sample(clouds, 20).tolist() == [farthest(cloud, 20) for cloud in clouds]
    assert pointcl.farthest_point_sample(xyz, 20, first=3).tolist() == farthest(xyz, 20, 3)
    clouds[1, 2:] = np.nan
    assert pointcl.farthest_point_sample(clouds, 4)[1].tolist() == [0, 1, -1, -1]


def test_exact_searches_of_a_batch(clouds):
    centres = clouds[:, :30] + np.float32(0.01)
    rows, distances = pointcl.batch_knn(clouds, centres, 4)
    balls = pointcl.ball_query(clouds, centres, 0.15, 8)
    similar, _ = pointcl.feature_knn(np.tile(clouds, 4), 5)
    for i, cloud in enumerate(clouds):
        between = cdist(centres[i], cloud)
        assert np.array_equal(rows[i], between.argsort()[:, :4])
        assert distances[i] == approx(np.sort(between)[:, :4], abs=1e-6)
        inside = [np.flatnonzero(row <= 0.15).tolist() for row in between]
        assert balls[i].tolist() == [(row + row[:1] * 8)[:8] for row in inside]
        assert np.array_equal(similar[i], cdist(cloud, cloud).argsort()[:, 1:6])


def test_a_window_over_everything_is_exact_and_a_narrow_one_is_close(clouds):
    exact = np.array([cdist(cloud, cloud).argsort()[:, 1:7] for cloud in clouds])
    assert np.array_equal(pointcl.window_knn(clouds, 6, window=800)[0], exact)
    recalls = [
        (pointcl.window_knn(clouds, 6, shifted=s)[0][..., 0] == exact[..., 0]).mean() for s in (False, True)
    ]
    assert 0.6 < recalls[0] < recalls[1] < 1
    rows = pointcl.morton_sample(clouds, 25)
    centres = np.take_along_axis(clouds, rows[..., None], 1)
    found = pointcl.window_ball_query(clouds, rows, 0.2, 8, window=800)
    assert np.array_equal(found, pointcl.ball_query(clouds, centres, 0.2, 8))


def test_morton_samples_and_the_way_back(clouds):
    rows = pointcl.morton_sample(clouds, 50)
    nearest, distances = pointcl.morton_upsample(clouds, 50)
    for i, cloud in enumerate(clouds):
        assert np.array_equal(rows[i], pointcl.morton_sample(cloud, 50)) and len(set(rows[i])) == 50
        assert distances[i] == approx(
            np.linalg.norm(cloud[rows[i][nearest[i]]] - cloud[:, None], axis=2), abs=1e-6
        )


def test_batches_must_match(clouds):
    with pytest.raises(ValueError, match="same batch axis"):
        pointcl.ball_query(clouds, clouds[:2], 0.1)
    with pytest.raises(ValueError, match="has 400, and a cloud has 400"):
        pointcl.window_ball_query(clouds, [[400]] * 3, 0.1)
    with pytest.raises(ValueError, match="k"):
        pointcl.window_knn(clouds, -1)


def test_georeferenced_clouds_of_a_batch_keep_their_precision(clouds):
    far = clouds + np.array([[0, 0, 0], [6e5, 5e6, 0], [-4e5, 1e6, 900]])[:, None]
    assert pointcl.farthest_point_sample(far, 20).tolist() == [farthest(cloud, 20) for cloud in far]
    others = np.array([np.sort(cdist(cloud, cloud))[:, 1:5] for cloud in far])
    assert pointcl.window_knn(far, 4, window=800)[1] == approx(others, abs=1e-6)
    assert pointcl.feature_knn(far, 4)[1] == approx(others, abs=1e-6)
    queries = far[:, :30] + 0.01
    for points in (far, far.astype(np.float32)):
        wanted = np.array([np.sort(cdist(*pair))[:, :4] for pair in zip(queries, points, strict=True)])
        assert pointcl.batch_knn(points, queries, 4)[1] == approx(wanted, abs=1e-6)
    for shape in [(0, 5, 3), (2, 0, 3)]:
        assert pointcl.batch_knn(np.empty(shape), np.empty(shape), 1)[0].shape == (*shape[:2], 1)

import numpy as np
import pointcl
import pytest
from gis import save_las
from program import DATA, assert_density, assert_lengths, nearest_distances, needs_data
from pytest import approx
from scipy.spatial import KDTree


def packed(xyz):
    """The coordinates of records of an odd size, so that none is aligned."""
    records = np.zeros(len(xyz), [("flag", "u1"), ("xyz", xyz.dtype, 3)])
    records["xyz"] = xyz
    return records["xyz"]


def read_only(xyz):
    return np.frombuffer(xyz.tobytes(), xyz.dtype).reshape(-1, 3)


LAYOUTS = [
    packed,
    read_only,
    np.asfortranarray,
    np.ndarray.tolist,
    lambda xyz: xyz[::-1, ::-1].copy()[::-1, ::-1],
    lambda xyz: np.repeat(np.repeat(xyz, 2, 0), 3, 1)[::2, ::3],
    lambda xyz: xyz.astype(xyz.dtype.newbyteorder()),
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_any_layout_gives_the_same_density(layout, kind):
    points = np.random.default_rng(2).random((500, 3)).astype(kind)
    found = pointcl.density(layout(points), k=10)
    assert found.dtype == np.float32 and np.array_equal(found, pointcl.density(points))
    assert_density(found, points.astype(float))


def test_the_measures_follow_their_formulas(xyz):
    index, distances = pointcl.Index(xyz), nearest_distances(xyz, 7)
    assert pointcl.density(index, 7, measure="spacing") == approx(distances.mean(axis=1), rel=1e-4)
    assert pointcl.density(index, 7, measure="volume") == approx(
        7 / (4 / 3 * np.pi * distances[:, -1] ** 3), 1e-4
    )
    counts = KDTree(xyz).query_ball_point(xyz, 1, return_length=True)
    assert np.mean(np.rint(pointcl.density(index, radius=1) * np.pi) == counts) > 0.999
    twice = pointcl.density(np.tile(xyz, (2, 1)), 7, distinct=True)
    assert_density(twice[len(xyz) :], xyz, 7)


def test_neighbours_of_the_points_and_of_queries(xyz):
    indices, distances = pointcl.knn(xyz, 5)
    assert (indices.dtype, indices.shape) == (np.int32, (3000, 5))
    assert_lengths(distances, nearest_distances(xyz, 5), xyz)
    assert_lengths(distances, np.linalg.norm(xyz[indices] - xyz[:, None], axis=2), xyz)

    queries = xyz[:200] + 0.1
    wanted, rows = KDTree(xyz).query(queries, 5, distance_upper_bound=0.5)
    indices, distances = pointcl.knn(xyz, 5, queries=queries, radius=0.5, method="brute")
    assert np.array_equal(indices, np.where(np.isinf(wanted), -1, rows)) and (indices < 0).any()
    assert distances == approx(wanted, abs=1e-5)

    offsets, indices, distances = pointcl.radius_search(xyz, 0.7, queries=queries)
    lists = KDTree(xyz).query_ball_point(queries, 0.7)
    assert [sorted(row) for row in np.split(indices, offsets[1:-1])] == list(lists)
    assert np.array_equal(pointcl.radius_count(xyz, 0.7, queries=queries), np.diff(offsets))
    assert distances.max() == approx(0.7, abs=0.01)


def test_invalid_points_keep_their_rows_and_nothing_gives_nothing(xyz):
    xyz[5, 1] = np.nan
    index = pointcl.Index(xyz)
    assert (len(index), index.valid_points) == (3000, 2999)
    assert np.flatnonzero(np.isnan(pointcl.density(index))).tolist() == [5]
    assert pointcl.density(np.empty((0, 3))).shape == (0,)
    assert pointcl.knn(index, 4, queries=np.empty((0, 3)))[0].shape == (0, 4)


def test_normals_outliers_and_thinning(xyz):
    xyz[:, 2] = 0.5 * (xyz[:, 0] - 500_000)
    upward = np.array([-1, 0, 2]) / np.sqrt(5)
    directions, curvatures = pointcl.normals(xyz)
    assert np.abs(directions - upward).max() < 1e-3 and curvatures.max() < 1e-5
    assert np.abs(pointcl.normals(xyz, viewpoint=xyz[0] - upward)[0] + upward).max() < 1e-3

    xyz[7, 2] += 30
    assert np.flatnonzero(pointcl.statistical_outliers(xyz, multiplier=5)).tolist() == [7]
    assert xyz[pointcl.radius_outliers(xyz, 3)].tolist() == [xyz[7].tolist()]
    kept = np.floor(xyz[pointcl.voxel_thin(xyz, 2)] / 2)
    assert sorted(kept.tolist()) == np.unique(np.floor(xyz / 2), axis=0).tolist()


def test_a_cloud_in_feet_gives_metres_and_its_bare_coordinates_do_not():
    save_las("feet.las", np.random.default_rng(3).random((500, 3)) * 50, crs=2222)
    cloud = pointcl.read("feet.las")
    assert cloud.metres_per_unit == approx([0.3048] * 3)
    assert_density(pointcl.density(cloud), cloud.xyz * 0.3048)
    assert_density(pointcl.density(cloud.xyz), cloud.xyz)
    _, distances = pointcl.knn(pointcl.Index(cloud), 1, queries=cloud.xyz[:9] + [0, 0, 0.1])
    assert distances == approx(0.03048, abs=1e-5)
    cloud.unit = "cm"
    assert_density(pointcl.density(cloud), cloud.xyz * 0.01)


def test_degrees_are_refused():
    cloud = pointcl.read(save_las("degrees.las", np.random.default_rng(4).random((50, 2)), 4326, (8, 47)))
    with pytest.raises(pointcl.DataError, match="degrees"):
        pointcl.density(cloud)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda xyz: pointcl.density(xyz.T), r"\(N, 3\), not \(3, 3000\)"),
        (lambda xyz: pointcl.density(xyz.ravel()), r"\(N, 3\), not \(9000\)"),
        (lambda xyz: pointcl.density(1.5), r"\(N, 3\)"),
        (lambda xyz: pointcl.density("scan.laz"), "real numbers"),
        (lambda xyz: pointcl.density(xyz.astype(complex)), "real numbers, not complex128"),
        (lambda xyz: pointcl.density(np.ma.masked_less(xyz, 101)), "masked"),
        (lambda xyz: pointcl.density(xyz[:10]), "10"),
        (lambda xyz: pointcl.density(xyz, 0), "k"),
        (lambda xyz: pointcl.density(xyz, measure="area"), "'inverse-sum', 'spacing'.*not 'area'"),
        (lambda xyz: pointcl.radius_search(xyz, -1), "radius"),
        (lambda xyz: pointcl.knn(pointcl.Index(xyz), device="cpu"), "own device"),
        (lambda xyz: pointcl.normals(xyz, viewpoint=[1, 2]), "three numbers"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(xyz, call, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        call(xyz)
    assert isinstance(caught.value, pointcl.Error)


@needs_data
def test_a_real_projected_scan():
    cloud = pointcl.read(DATA / "scans" / "lone-star.laz")
    assert_density(pointcl.density(cloud.xyz), cloud.xyz)

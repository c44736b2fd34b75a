"""Whole or in tiles, every operation gives the reference's answers."""

import numpy as np
import pytest
from program import assert_density, assert_lengths, nearest_distances, refusal, report, run
from scipy.spatial import KDTree

SITE = np.array([500_000, 5_000_000, 100])
TILED = ["--tile-points", 1024]


def ground(random, count):
    return random.random((count, 3)) * [100, 100, 1] + SITE


def clusters(random):
    """Dense spots, lone points and a stray at zero."""
    spots = [random.normal(0, size, (1500, 3)) + ground(random, 1) for size in (0.01, 0.1, 1, 10)]
    return np.concatenate([*spots, ground(random, 300), ground(random, 5) + [0, 0, 400], np.zeros((1, 3))])


def copies(random):
    """More copies of a point than a tile holds, and pairs."""
    base = ground(random, 3000)
    return np.concatenate([base, base[:500], np.repeat(base[:2], 2500, axis=0)])


def islands(random):
    """Groups of fewer than k points, far from each other and from the rest."""
    far = np.repeat(random.normal(0, 3000, (12, 3)), 3, axis=0)
    return np.concatenate([ground(random, 5000), ground(random, 36) + far])


CLOUDS = {
    "ground": lambda random: ground(random, 8000),
    "lattice": lambda _: np.mgrid[0:40, 0:40, 0:4].reshape(3, -1).T * 0.25 + SITE,
    "pole": lambda random: random.random((5000, 1)).round(6) * [0, 0, 100] + SITE,
    "clusters": clusters,
    "copies": copies,
    "islands": islands,
}


@pytest.fixture(params=CLOUDS)
def cloud(request):
    random = np.random.default_rng(1)
    points = random.permutation(CLOUDS[request.param](random))
    np.save("in.npy", points)
    return points


@pytest.fixture(params=[[], TILED], ids=["whole", "tiled"])
def compute(request):
    def compute(command, *options, output="-o"):
        compute.summary = report(command, "in.npy", *options, *request.param, output, "out.npy")
        assert (compute.summary["tiles"][0] > 2) == bool(request.param)
        return np.load("out.npy")

    return compute


def counts_within(points, radius):
    """The least and the most that rounding allows, the centre included."""
    tree = KDTree(points)
    return [tree.query_ball_point(points, radius + slack, return_length=True) for slack in (-1e-3, 1e-3)]


def test_density(cloud, compute):
    values = compute("density")
    assert_density(values, cloud)
    distinct, back = np.unique(cloud, axis=0, return_inverse=True)
    assert compute.summary["infinite"] == np.isinf(values).sum()
    median = np.percentile(values[np.isfinite(values)], 50, method="lower")
    assert compute.summary["percentiles"]["50"] == pytest.approx(median, rel=5e-4)
    assert compute.summary["duplicates"] == len(cloud) - len(distinct)

    spacings = compute("density", "--distinct", "--measure", "spacing")
    assert_lengths(spacings, nearest_distances(distinct, 10).mean(axis=1)[back], cloud)


@pytest.mark.parametrize(
    ("cloud", "radius"), [*((name, 0.6) for name in CLOUDS), ("copies", 20)], indirect=["cloud"]
)
def test_counts_in_a_radius(cloud, compute, radius):
    least, most = counts_within(cloud, radius)
    counts = np.rint(compute("density", "--radius", radius) * np.pi * radius**2)
    assert ((least <= counts) & (counts <= most)).all()

    marks = compute("outliers", "--radius", radius, "--min-neighbors", 40)
    assert marks[most <= 40].all() and not marks[least > 40].any()
    assert compute.summary["outliers"] == marks.sum()

    distinct, back = np.unique(cloud, axis=0, return_inverse=True)
    least, most = counts_within(distinct, radius)
    counts = np.rint(compute("density", "--radius", radius, "--distinct") * np.pi * radius**2)
    assert ((least[back] <= counts) & (counts <= most[back])).all()


def test_knn(cloud, compute):
    indices = compute("knn", "--distances", "distances.npy", output="--indices")
    expected = nearest_distances(cloud, 10)
    assert_lengths(np.load("distances.npy"), expected, cloud)
    assert_lengths(np.linalg.norm(cloud[indices] - cloud[:, None], axis=2), expected, cloud)
    with_self = np.sort(np.column_stack([indices, np.arange(len(cloud))]))
    assert (np.diff(with_self) > 0).all()


def test_statistical_outliers(cloud, compute):
    spacings = nearest_distances(cloud, 8).mean(axis=1)
    excess = spacings / (spacings.mean() + 1.5 * spacings.std(ddof=1)) - 1
    clear = np.abs(excess) > 1e-3
    assert np.array_equal(compute("outliers", "--multiplier", 1.5)[clear], (excess > 0)[clear])


@pytest.mark.parametrize("shift", [0.05, 300])
def test_distance(cloud, compute, shift):
    other = np.concatenate([cloud[::2], ground(np.random.default_rng(2), 4000)]) + shift
    np.save("other.npy", other)
    error = np.abs(compute("distance", "--to", "other.npy") - KDTree(other).query(cloud)[0])
    assert (error <= 2.0**-21 * (np.linalg.norm(cloud - SITE, axis=1) + 200 + shift)).all()


@pytest.mark.parametrize("side", [0.5, 20])
def test_thinning(cloud, compute, side):
    kept = compute("thin", "--voxel-size", side)
    voxels, members = np.unique(np.floor(cloud / side), axis=0, return_inverse=True)
    assert len(kept) == len(voxels) == compute.summary["kept"]
    nearest = np.full(len(voxels), np.inf)
    np.minimum.at(nearest, members, np.linalg.norm(cloud / side % 1 - 0.5, axis=1))
    in_order = kept[np.lexsort(np.floor(kept / side).T[::-1])]
    assert np.array_equal(np.floor(in_order / side), voxels)
    assert np.linalg.norm(in_order / side % 1 - 0.5, axis=1) == pytest.approx(nearest, abs=1e-4)
    run("thin", "in.npy", "--voxel-size", side, "-o", "whole.npy")
    assert np.array_equal(kept, np.load("whole.npy"))


def test_normals(compute):
    random = np.random.default_rng(1)
    outwards = random.normal(size=(6000, 3))
    cloud = 10 * outwards / np.linalg.norm(outwards, axis=1)[:, None] + random.normal(SITE, 0.02, (6000, 3))
    np.save("in.npy", cloud)
    found = compute("normals", "--viewpoint", *SITE)
    around = cloud[KDTree(cloud).query(cloud, 11)[1]]
    around -= around.mean(axis=1, keepdims=True)
    spreads, axes = np.linalg.eigh(around.transpose(0, 2, 1) @ around)
    inwards = axes[:, :, 0] * np.sign(np.sum(axes[:, :, 0] * (SITE - cloud), axis=1))[:, None]
    assert found[:, :3] == pytest.approx(inwards, abs=1e-3)
    assert found[:, 3] == pytest.approx(spreads[:, 0] / spreads.sum(axis=1), abs=1e-4)


def test_missing_returns_at_zero_may_be_most_of_a_scan(compute):
    real = ground(np.random.default_rng(1), 4000)
    np.save("in.npy", np.concatenate([real, np.zeros((9000, 3))]))
    assert_density(compute("density")[:4000], real)


def test_invalid_points_keep_their_rows(compute):
    cloud = ground(np.random.default_rng(1), 5000)
    cloud[::7, 0], cloud[1::7, 2], cloud[2] = np.nan, np.inf, 3e38
    np.save("in.npy", cloud)
    valid = (np.abs(cloud) < 1e30).all(axis=1)
    values = compute("density")
    assert np.array_equal(np.isnan(values), ~valid)
    assert_density(values[valid], cloud[valid])
    assert (compute("knn", output="--indices")[~valid] == -1).all()


def test_the_longest_list_reaches_across_a_gap():
    random = np.random.default_rng(1)
    cloud = np.concatenate([ground(random, 40_000), ground(random, 3) + 5000])
    np.save("near.npy", cloud[:-3])
    np.save("far.npy", cloud[-3:])
    run("density", "near.npy", "far.npy", "--only", "far.npy", "-k", 1024, *TILED, "-o", "out.npy")
    expected = 1 / KDTree(cloud).query(cloud[-3:], 1025)[0].sum(axis=1)
    assert np.load("out.npy") == pytest.approx(expected, rel=1e-4)


def test_too_few_points_and_none():
    np.save("few.npy", ground(np.random.default_rng(1), 7))
    assert "has 7" in refusal("density", "few.npy", *TILED)
    np.save("none.npy", np.zeros((0, 3)))
    assert (
        report("density", "none.npy", *TILED, "-o", "out.npy", "-o", "out.las", "-o", "map.png")["points"]
        == 0
    )
    assert np.load("out.npy").shape == (0,)
    run("distance", "few.npy", "--to", "none.npy", *TILED, "-o", "out.npy")
    assert np.isinf(np.load("out.npy")).all()


@pytest.mark.parametrize("way", [[], ["--tile-points", 15_000]], ids=["whole", "tiled"])
@pytest.mark.parametrize("gap", [20_000, 5_000_000])
def test_sites_far_apart_keep_their_precision(way, gap):
    site = np.random.default_rng(1).random((10_000, 3)) * [1, 1, 0.01] + SITE
    points = np.concatenate([site, site + [0, gap, 0]])
    np.save("in.npy", points)
    run("density", "in.npy", *way, "-o", "out.npy")
    assert np.abs(np.load("out.npy") * nearest_distances(points, 10).sum(axis=1) - 1).max() < 1e-4


@pytest.mark.parametrize("way", [[], ["--tile-points", 60_000]], ids=["whole", "tiled"])
@pytest.mark.parametrize("sites", [slice(None), slice(0, 3000)], ids=["both", "smaller"])
@pytest.mark.parametrize("command", ["distance", "knn"])
def test_queries_of_sites_far_apart_keep_their_precision(way, sites, command):
    random = np.random.default_rng(2)
    before = random.random((10_000, 3)) * [1, 1, 0.01] + SITE
    before[:3000, 1] += 500_000
    after = (before + random.normal(0, 0.002, before.shape))[sites]
    np.save("before.npy", before)
    np.save("after.npy", after)
    if command == "distance":
        run(command, "after.npy", "--to", "before.npy", *way, "-o", "out.npy")
    else:
        run(command, "before.npy", "--queries", "after.npy", "-k", 1, *way, "--distances", "out.npy")
    assert np.abs(np.load("out.npy").ravel() - KDTree(before).query(after)[0]).max() < 1e-6

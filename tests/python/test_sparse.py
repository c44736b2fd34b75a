import numpy as np
import pointcl
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from pointcl import sparse
from pytest import approx

SIZE = 9


@pytest.fixture
def grid():
    """The active sites of a grid, their features, and the same as a dense array."""
    random = np.random.default_rng(10)
    coordinates = np.argwhere(random.random((SIZE,) * 3) < 0.2)
    features = random.normal(size=(len(coordinates), 4))
    dense = np.zeros((SIZE,) * 3 + (4,))
    dense[tuple(coordinates.T)] = features
    return sparse.Sites(coordinates, size=SIZE), features, dense


def windows(dense, stride, fill=0):
    """[x, y, z, channel, tap]"""
    padded = np.pad(dense, [(1, 1)] * 3 + [(0, 0)], constant_values=fill)
    found = sliding_window_view(padded, (3, 3, 3), (0, 1, 2))[::stride, ::stride, ::stride]
    return found.reshape(*found.shape[:4], 27)


@pytest.mark.parametrize(("stride", "output"), [(1, "submanifold"), (2, "reached")])
def test_a_convolution_and_its_gradients_equal_dense_ones(grid, stride, output):
    sites, features, dense = grid
    random = np.random.default_rng(11)
    weights, bias = random.normal(size=(27, 4, 5)), random.normal(size=5)
    rules = sparse.RuleBook(sites, 3, stride=stride, padding=(1, 1, 1), sites=output)
    seen = windows(dense, stride)[tuple(rules.output.coordinates.T)]
    linear = np.einsum("sit,tio->so", seen, weights)
    assert sparse.convolve(rules, features, weights, bias) == approx(linear + bias, abs=1e-4)

    gradient = random.normal(size=linear.shape)
    of_features, of_weights, of_bias = sparse.convolve_backward(rules, features, weights, gradient)
    assert of_weights == approx(np.einsum("sit,so->tio", seen, gradient), abs=1e-3)
    assert of_bias == approx(gradient.sum(axis=0), abs=1e-3)
    assert (of_features * features).sum() == approx((linear * gradient).sum(), rel=1e-4)
    back = sparse.convolve(rules.inverse(), gradient, weights.transpose(0, 2, 1))
    assert back == approx(of_features, abs=1e-4)


def test_pooling(grid):
    sites, features, dense = grid
    rules = sparse.RuleBook(sites, 3, stride=2, padding=1)
    wanted = windows(np.where(dense == 0, -np.inf, dense), 2, -np.inf).max(axis=-1)
    pooled = sparse.max_pool(rules, features)
    assert pooled == approx(wanted[tuple(rules.output.coordinates.T)], abs=1e-6)
    gradient = sparse.max_pool_backward(rules, features, np.ones_like(pooled))
    assert (gradient * features).sum() == approx(pooled.sum(), rel=1e-5)
    assert rules.rows().shape == (len(pooled), rules.taps)
    assert sparse.RuleBook.fractional(sites, 6).output.size == [6, 6, 6]


def test_voxels_of_a_projected_cloud_and_of_a_batch(xyz):
    sites, features, site_of_point = sparse.voxelize(xyz, 2, xyz[:, 2:], reduction="sum")
    assert np.array_equal(sites.coordinates[site_of_point], np.floor(xyz / 2))
    assert features[:, 0] == approx(np.bincount(site_of_point, xyz[:, 2]), rel=1e-5)
    halves = xyz.reshape(2, -1, 3)
    sites, features, site_of_point = sparse.voxelize(halves, 2, halves[..., 2:])
    assert site_of_point[0].max() + 1 == sites.offsets[1] == site_of_point[1].min()


def test_mismatches_are_refused(grid):
    sites, features, _ = grid
    with pytest.raises(pointcl.ArgumentError, match="27"):
        sparse.convolve(sparse.RuleBook(sites), features, np.ones((8, 4, 5)))
    with pytest.raises(ValueError, match="rows 0 and 1"):
        sparse.Sites([[1, 2, 3], [1, 2, 3]])
    with pytest.raises(ValueError, match="int32"):
        sparse.Sites([[2**31, 0, 0]])

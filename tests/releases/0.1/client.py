"""A program written against release 0.1. It runs in a copy of the folder `stored`."""

import numpy as np
import pointcl
from numpy.testing import assert_allclose, assert_array_equal

line = np.outer([0, 1, 3, 7], [1, 0, 0]) + [500_000, 5e6, 10]
index = pointcl.Index(line, device=pointcl.Context(memory_budget=1 << 30))
assert_allclose(pointcl.density(index, k=2, measure="spacing"), [2, 1.5, 2.5, 5])
indices, distances = pointcl.knn(index, 1)
assert_array_equal(np.hstack([indices, distances]), [[1, 1], [0, 1], [1, 2], [2, 4]])
distances, indices = pointcl.KDTree(line).query(line[3] - [1, 0, 0], k=2)
assert_array_equal([distances, indices], [[1, 3], [3, 2]])
assert_array_equal(pointcl.farthest_point_sample(line, 2), [0, 3])

corners = np.vstack([np.zeros(3), 4 * np.eye(3)])
surface = pointcl.Surface(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
assert_allclose(pointcl.signed_distance(surface, [[1, 1, -2], [1, 1, 0.25]]), [2, -0.25], rtol=1e-5)

rules = pointcl.sparse.RuleBook(
    pointcl.sparse.Sites([[1, 1, 1], [1, 1, 2], [5, 5, 5]]), 3, sites="submanifold"
)
assert_allclose(pointcl.sparse.convolve(rules, [[1], [2], [4]], np.ones((27, 1, 1))), [[3], [3], [4]])

cloud = pointcl.read("scan.laz")
assert_allclose(pointcl.density(cloud), cloud["density"], rtol=1e-3)
pointcl.write("ground.laz", cloud[cloud["classification"] == 2])
report = pointcl.survey.density(["ground.laz"], ["ground.npy"], k=8)
assert report.points == np.count_nonzero(cloud["classification"] == 2)
assert not pointcl.survey.coverage(["scan.laz"], quality="QL0").passed

for name in ("pointnet2", "dgcnn"):
    network = pointcl.Network(pointcl.Model(f"{name}.safetensors"))
    assert_allclose(network(np.load("block.npy")), np.load(f"{name}.npy"), atol=1e-3)

import laspy
import numpy as np
import pointcl
import pytest
from program import DATA, needs_data, run
from pytest import approx
from scipy.special import softmax
from small_models import CLASSES, Probe


def test_a_network_gives_its_known_function():
    probe = Probe("part", ["position"])
    model = pointcl.Model(probe.path)
    assert (model.architecture, model.task, model.input_channels) == ("dgcnn", "part_segmentation", 3)
    assert (model.classes, model.categories) == (CLASSES, ["room", "Seat"])
    points = np.random.default_rng(1).random((2, 50, 3))
    found = pointcl.Network(model, approximate="edgepc")(points, categories=[0, 1])
    assert softmax(found[0], axis=1) == approx(probe.probabilities(points[0]), abs=1e-4)
    assert softmax(found[1], axis=1) == approx(probe.probabilities(points[1] + [1, 0, 0]), abs=1e-4)
    with pytest.raises(ValueError, match="categor"):
        pointcl.Network(model)(points)
    with pytest.raises(ValueError, match="edgepc"):
        pointcl.Network(model, approximate="fast")


def test_a_cloud_in_memory_gets_the_programs_labels():
    run("simulate", "--scene", "airborne", "--points", 20_000, "-o", "tile.laz")
    run("infer", "airborne", "tile.laz", "-o", "program.laz")
    wanted, cloud = laspy.read("program.laz"), pointcl.read("tile.laz")
    prediction, confidence = pointcl.infer("airborne", cloud)
    assert np.array_equal(prediction, wanted.classification) and np.array_equal(confidence, wanted.confidence)
    assert len(set(prediction)) > 2 and "prediction" not in cloud

    found = pointcl.survey.infer("airborne", "tile.laz", "job.laz")
    assert np.array_equal(laspy.read("job.laz").classification, prediction)
    assert found.predictions == dict(zip(*np.unique(prediction, return_counts=True), strict=True))
    assert found.score.field == "classification" and found.classes[0].name == "ground"


@needs_data
def test_the_trained_dgcnn_gives_upstreams_labels():
    folder = DATA / "models" / "dgcnn_s3dis"
    found = pointcl.Network(pointcl.Model(folder / "model_6.safetensors"))(
        np.load(folder / "office_1_block2_input.npy")
    )
    assert (
        found.argmax(axis=1) == np.load(folder / "office_1_block2_logits.npy").argmax(axis=1)
    ).mean() >= 0.995
    with pytest.raises(ValueError, match="pointcl-torch convert"):
        pointcl.Model(folder / "model_6.t7")


@needs_data
def test_smart_tree_points_at_the_axes():
    folder = DATA / "models" / "smart_tree"
    truth = np.load(folder / "synthetic_points_truth.npy")
    network = pointcl.Network(pointcl.Model(folder / "noble-elevator-58_model_weights.safetensors"))
    directions = network(pointcl.sparse.Sites(np.load(folder / "synthetic_coords.npy")), truth[:, :3])[:, 1:4]
    cosines = (directions * truth[:, 3:6]).sum(axis=1) / np.linalg.norm(directions, axis=1)
    assert cosines.mean() == approx(0.967, abs=0.005)

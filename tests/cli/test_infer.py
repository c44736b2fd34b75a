"""`pointcl infer` on whole scans and shapes. test_goldens.py checks the networks themselves."""

import os
import signal
import subprocess
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from checkpoints import load_safetensors, save_safetensors
from program import DATA, PROGRAM, needs_data, peak_mebibytes, refusal, report, run
from scene import scene_of
from scipy.spatial import KDTree
from small_models import CLASSES, POINTS, Probe, small_pointnet2
from solids import BRICK, CORNERS, FACES, write_obj

RGB = ("red", "green", "blue")
FAR = np.array([500_000, 5_000_000, 100])


def write_csv(xyz, names=(), values=None, path="in.csv"):
    table = np.column_stack([xyz, values]) if names else xyz
    np.savetxt(path, table, "%.17g", ",", header=",".join(["x", "y", "z", *names]), comments="")
    return path


def labelled(model, path, *options):
    """The JSON, and the output's columns."""
    found = report("infer", model, path, *options, "-o", "out.csv")
    return found, np.genfromtxt("out.csv", delimiter=",", names=True, ndmin=1)


def assert_results(table, probabilities, classes=(0, 1, 2, 3), atol=1e-4):
    np.testing.assert_allclose(table["confidence"], probabilities.max(axis=1), atol=atol)
    place = np.searchsorted(classes, table["prediction"])
    np.testing.assert_allclose(probabilities[range(len(table)), place], table["confidence"], atol=atol)


def room(count=1200, sides=(2.8, 1.9, 2.5)):
    """Points to the millimetre, and 8-bit colours."""
    random = np.random.default_rng(3)
    xyz = np.round(random.random((count, 3)) * sides, 3)
    xyz[:2] = [0, 0, 0], sides
    return xyz, random.integers(0, 256, (count, 3))


def room_probabilities(probe, xyz, colours, stride=1.0, centre_on_points=True):
    """For blocks of 1 m whose points each get one vote."""
    sums, votes, sides = np.zeros((len(xyz), 4)), np.zeros((len(xyz), 1)), xyz.max(axis=0)
    starts = [np.arange(np.ceil((side - 1) / stride) + 1) * stride for side in sides[:2]]
    for corner in np.stack(np.meshgrid(*starts), axis=-1).reshape(-1, 2):
        centre = (corner if centre_on_points else np.minimum(corner, sides[:2] - 1)) + 0.5
        rows = (np.abs(xyz[:, :2] - centre) <= (0.5001 if centre_on_points else 0.5011)).all(axis=1)
        if centre_on_points:
            centre = xyz[rows, :2].min(axis=0) + 0.5
        sums[rows] += probe.probabilities(xyz[rows] - [*centre, 0], colours[rows], xyz[rows] / sides)
        votes[rows] += 1
    return sums / votes


def in_unit_ball(xyz):
    centred = xyz - xyz.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=1).max()


@pytest.mark.parametrize("blocks", [{}, {"stride": 0.5, "centre_on_points": False}])
def test_a_room_is_cut_and_normalised_as_in_training(blocks):
    probe = Probe(centre_on_points=not blocks)
    xyz, rgb = room(900)
    path = write_csv(xyz + FAR, (*RGB, "time"), np.column_stack([rgb, np.arange(900)]))
    found, table = labelled(probe.path, path, "--block-stride", blocks.get("stride", 1), "--votes", 2)
    assert_results(table, room_probabilities(probe, xyz, rgb / 255, **blocks))
    assert table.dtype.names == ("x", "y", "z", *RGB, "time", "confidence", "prediction")
    assert np.array_equal(table["y"], (xyz + FAR)[:, 1]) and np.array_equal(table["time"], np.arange(900))
    assert (found["blocks"], found["passes"]) == ((15, 30) if blocks else (6, 12))
    assert [(entry["name"], entry["points"]) for entry in found["classes"]] == [
        (name, (table["prediction"] == number).sum()) for number, name in enumerate(CLASSES)
    ]
    assert (found["from_nearest"], found["warnings"], "accuracy" in found) == (0, [], False)


def test_a_room_gives_the_same_however_it_is_saved():
    probe = Probe()
    xyz, rgb = room()
    expected = room_probabilities(probe, xyz, rgb / 255)
    for names, factor in [(RGB, 257), (RGB, 256), (("R", "G", "B"), 1 / 255)]:
        assert_results(labelled(probe.path, write_csv(xyz, names, rgb * factor))[1], expected)
    assert_results(labelled(probe.path, write_csv(xyz * 1000, RGB, rgb), "--unit", "mm")[1], expected)
    y_up = xyz[:, [0, 2, 1]] * [1, 1, -1]
    assert_results(labelled(probe.path, write_csv(y_up, RGB, rgb), "--axes", "x,-z,y")[1], expected)

    np.save("bare.npy", np.column_stack([xyz, rgb]))
    found, table = labelled(probe.path, "bare.npy")
    assert_results(table, expected)
    assert "are taken as red, green and blue" in found["warnings"][0]

    piped = run(
        "infer", probe.path, "-", "-o", "piped.npy", input=Path(write_csv(xyz, RGB, rgb)).read_bytes()
    )
    assert (
        np.array_equal(np.load("piped.npy"), table["prediction"]) and np.load("piped.npy").dtype == np.int32
    )
    assert b"floor" in piped.stdout


def test_a_las_file_in_feet_keeps_its_fields_and_crs():
    probe = Probe()
    xyz, rgb = room()
    header = laspy.LasHeader(point_format=7, version="1.4")
    header.add_crs(pyproj.CRS("EPSG:2222"))
    header.scales, header.offsets = [1e-6] * 3, FAR
    las = laspy.LasData(header)
    las.xyz, las.intensity = xyz / 0.3048 + FAR, np.arange(len(xyz))
    las.red, las.green, las.blue = rgb.T
    las.write("in.las")
    assert "accuracy" not in report("infer", probe.path, "in.las", "-o", "out.laz")
    out = laspy.read("out.laz")
    expected = room_probabilities(probe, xyz, rgb / 255)
    np.testing.assert_allclose(out.confidence, expected.max(axis=1), atol=1e-4)
    assert np.array_equal(out.intensity, las.intensity) and out.header.parse_crs().to_epsg() == 2222
    run("infer", probe.path, "in.las", "--field", "classification", "-o", "classes.las")
    assert np.array_equal(laspy.read("classes.las").classification, out.prediction)


def test_missing_colours_are_grey():
    probe = Probe()
    xyz, rgb = room()
    for columns in ((), (RGB, 0 * rgb)):
        found, table = labelled(probe.path, write_csv(xyz, *columns))
        assert_results(table, room_probabilities(probe, xyz, np.full(xyz.shape, 0.5)))
        assert "there are none, so all is grey" in found["warnings"][0]


def test_strays_and_sparse_blocks_take_the_nearest_label_and_spoil_nothing():
    probe = Probe()
    xyz, rgb = room(sides=(3, 2, 2.5))
    strays = [[-4000, 1, 1], [1, 1, 9999], [np.nan, 0, 0], [0, np.inf, 0]]
    found, table = labelled(probe.path, write_csv(np.vstack([xyz, strays]), RGB, np.vstack([rgb, rgb[:4]])))
    assert_results(table[:-4], room_probabilities(probe, xyz, rgb / 255))
    assert (found["valid_points"], found["from_nearest"], found["blocks"]) == (1202, 2, 6)
    assert (table["prediction"][:-2] >= 0).all()
    assert list(table["prediction"][-2:]) == [-1, -1] and np.isnan(table["confidence"][-2:]).all()

    few = [[4.5, 0.2, 0.3], [4.6, 1.8, 2]]
    found, table = labelled(probe.path, write_csv(np.vstack([xyz, few]), RGB, np.vstack([rgb, rgb[:2]])))
    assert (found["from_nearest"], found["blocks"]) == (2, 6)
    assert np.array_equal(table["confidence"][-2:], table["confidence"][KDTree(xyz).query(few)[1]])


def test_a_dense_block_gets_a_limited_number_of_passes():
    probe = Probe(centre_on_points=False)
    xyz, rgb = room(3000, (1, 1, 2))
    expected = room_probabilities(probe, xyz, rgb / 255, centre_on_points=False)
    found, table = labelled(probe.path, write_csv(xyz, RGB, rgb), "--max-passes", 0)
    assert (found["passes"], found["from_nearest"]) == (12, 0)
    assert_results(table, expected)

    found, table = labelled(probe.path, "in.csv")
    assert (found["passes"], found["from_nearest"]) == (4, 3000 - 4 * POINTS)
    seen = np.abs(table["confidence"] - expected.max(axis=1)) < 1e-5
    assert 4 * POINTS <= seen.sum() < 4 * POINTS + 5
    nearest = table["confidence"][seen][KDTree(xyz[seen]).query(xyz)[1]]
    assert (table["confidence"] == nearest).mean() > 0.995


@pytest.mark.parametrize("task", ["scene", "class"])
@pytest.mark.parametrize("points", [[], [[np.nan, 0, 0]], [[1, 2, 3]], [[1, 2, 3]] * 300])
def test_the_smallest_inputs(task, points):
    np.save("in.npy", np.array(points, float).reshape(-1, 3))
    run("infer", Probe(task, ["position", "normal"]).path, "in.npy", "-o", "out.npy")
    assert list(np.load("out.npy") >= 0) == [point[0] == 1 for point in points]


def test_scores_count_the_points_that_have_a_class():
    probe = Probe()
    xyz, rgb = room()
    truth = np.random.default_rng(4).integers(-1, 3, len(xyz))
    found, table = labelled(probe.path, write_csv(xyz, (*RGB, "label"), np.column_stack([rgb, truth])))
    given, actual = table["prediction"][truth >= 0], truth[truth >= 0]
    ious = [((given == c) & (actual == c)).sum() / ((given == c) | (actual == c)).sum() for c in range(4)]
    assert [entry["iou"] for entry in found["classes"]] == pytest.approx(ious)
    assert (found["accuracy"], found["mean_iou"]) == pytest.approx(((given == actual).mean(), np.mean(ious)))
    assert (
        found["scored_points"] == len(actual)
        and f"{(truth < 0).sum()} points are not" in found["warnings"][0]
    )
    assert b"100.0 % of 1,200 points" in run("infer", probe.path, "out.csv", "--labels", "prediction").stdout
    assert "accuracy" not in report("infer", probe.path, "in.csv", "--labels", "")


def test_a_page_names_the_classes():
    xyz, rgb = room()
    _, table = labelled(Probe().path, write_csv(xyz, RGB, rgb), "-o", "page.html")
    scene = scene_of("page.html")
    (field,) = (field for field in scene["fields"] if field["name"] == "prediction")
    assert (scene["colour_by"], field["kind"], field["names"]) == ("prediction", "label", CLASSES)
    assert np.array_equal(
        scene["values"]["prediction"], table["prediction"][KDTree(xyz).query(scene["xyz"])[1]]
    )


def test_a_part_segmenter_chooses_among_its_categorys_parts():
    probe = Probe("part", ["position", "normal"])
    xyz, rgb = room(700)
    normals = (rgb - 127.5) / np.linalg.norm(rgb - 127.5, axis=1, keepdims=True)
    write_csv(50 * xyz + FAR, ("nx", "ny", "nz"), normals)
    table = labelled(probe.path, "in.csv", "--category", 0)[1]
    assert_results(table, probe.probabilities(in_unit_ball(xyz), normals, among=[0, 1]), [0, 1])
    table = labelled(probe.path, "in.csv", "--category", "seat")[1]
    expected = probe.probabilities(in_unit_ball(xyz) + np.eye(3)[0], normals, among=[1, 2, 3])
    assert_results(table, expected, [1, 2, 3])
    for category in ((), ("--category", 2), ("--category", "sofa")):
        assert "0 to 1, or one of room, Seat" in refusal("infer", probe.path, "in.csv", *category, status=2)


def test_missing_normals_are_estimated_facing_outward():
    probe = Probe("part", ["position", "normal"])
    sphere = np.random.default_rng(6).normal(size=(1000, 3))
    sphere /= np.linalg.norm(sphere, axis=1, keepdims=True)
    found, table = labelled(probe.path, write_csv(sphere + FAR), "--category", 0)
    assert_results(table, probe.probabilities(in_unit_ball(sphere), sphere, among=[0, 1]), [0, 1], atol=0.1)
    assert "they are estimated" in found["warnings"][0]


def test_a_classifier_sees_evenly_spread_points():
    probe = Probe("class", ["position", "colour"])
    xyz = np.vstack([room(2000, (1, 1, 1))[0], room(2000, (0.1, 0.1, 0.1))[0][2:] + 0.0001])
    rgb = np.where(np.arange(len(xyz))[:, None] < 2000, [255, 0, 0], [0, 0, 255])
    picked, gaps = [], np.full(len(xyz), np.inf)
    for _ in range(POINTS):
        picked.append(gaps.argmax())
        gaps = np.minimum(gaps, np.linalg.norm(xyz - xyz[picked[-1]], axis=1))
    expected = probe.probabilities(np.zeros(3), rgb[picked].mean(axis=0) / 255)
    found, table = labelled(probe.path, write_csv(xyz, RGB, rgb), "--top", 3)
    assert [entry["probability"] for entry in found["classes"]] == pytest.approx(expected, abs=1e-4)
    assert [entry["name"] for entry in found["top"]] == [CLASSES[i] for i in np.argsort(-expected)[:3]]
    assert_results(table, np.tile(expected, (len(xyz), 1)))


def test_a_mesh_is_sampled_by_area():
    probe = Probe("class", ["position", "normal"])
    # A floor of 9 parts that faces up, and a wall of 1 part that faces along x, in many more triangles.
    wall = [[0, y, z] for y in np.linspace(0, 3, 31) for z in (0, 1 / 3)]
    faces = [[0, 1, 2, 3]] + [[i, i + 2, i + 3, i + 1] for i in range(4, 64, 2)]
    write_obj("in.obj", [[0, 0, 0], [3, 0, 0], [3, 3, 0], [0, 3, 0], *wall], faces)
    found = report("infer", probe.path, "in.obj", "--votes", 4)
    expected = probe.probabilities(np.zeros(3), [0.1, 0, 0.9])
    assert [entry["probability"] for entry in found["classes"]] == pytest.approx(expected, abs=0.015)
    assert (found["points"], found["passes"], found["warnings"]) == (66, 4, [])


def test_a_mesh_gets_labels_at_its_vertices():
    probe = Probe(channels=["colour", "room_position"])
    properties = "".join(f"property float {name}\n" for name in ("x", "y", "z", *RGB))
    header = f"ply\nformat ascii 1.0\nelement vertex 8\n{properties}element face 12\n"
    rows = [*np.hstack([CORNERS * BRICK, CORNERS[::-1]]), *([3, *face] for face in FACES)]
    lines = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    Path("in.ply").write_text(f"{header}property list uchar int vertex_indices\nend_header\n{lines}")
    found, table = labelled(probe.path, "in.ply", "--max-passes", 0)
    assert_results(table, probe.probabilities(CORNERS[::-1], CORNERS), atol=0.06)
    assert np.array_equal(table["red"], CORNERS[::-1, 0]) and found["from_nearest"] == 8


def test_no_output_replaces_a_mesh():
    header = "ply\nformat ascii 1.0\nelement vertex 3\n" + "".join(f"property float {a}\n" for a in "xyz")
    mesh = f"{header}element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    mesh += "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"
    Path("in.ply").write_text(mesh)
    for command in (
        ["infer", Probe(channels=["position"]).path, "in.ply", "-o", "./in.ply"],
        ["density", "in.ply", "-k", 1, "--out-dir", "."],
        ["convert", "in.ply", "in.ply"],
        ["sdf", "in.ply", "--points", write_csv(np.eye(3)), "-o", "in.ply"],
    ):
        assert "would lose its faces" in refusal(*command, status=2)
        assert Path("in.ply").read_text() == mesh


def test_no_bare_result_replaces_an_input():
    points = np.random.default_rng(0).random((40, 3))
    np.save("in.npy", points)
    Path("mesh.off").write_text("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
    model = Probe(channels=["position"]).path
    for command in (
        ["infer", model, "in.npy", "-o", "./in.npy"],
        ["infer", model, "in.npy", "--raw", "-o", "in.npy"],
        ["density", "in.npy", "-o", "in.npy"],
        ["density", "in.npy", "--out-dir", "."],
        ["distance", write_csv(np.eye(3)), "--to", "in.npy", "-o", "in.npy"],
        ["knn", "in.npy", "-k", 2, "--indices", "in.npy"],
        ["knn", write_csv(np.eye(3)), "--queries", "in.npy", "-k", 2, "--distances", "in.npy"],
        ["sample", "in.npy", "-n", 2, "--indices", "in.npy"],
        ["sdf", "mesh.off", "--points", "in.npy", "-o", "in.npy"],
    ):
        assert "would keep only the result" in refusal(*command, status=2), command
        assert np.array_equal(np.load("in.npy"), points)


def test_results_depend_on_the_approximations_and_not_on_the_means():
    model = small_pointnet2()
    xyz, rgb = room(4000)
    found, exact = labelled(model, write_csv(xyz, RGB, rgb), "--profile")
    assert found["exact"] and list(found["profile"]) == ["sampling", "search", "grouping", "gemm"]
    for options in (
        ["--memory-limit", "32M"],
        ["--method", "brute", "--gemm", "tiled"],
        ["--approximate", "exact"],
    ):
        assert np.array_equal(labelled(model, "in.csv", *options)[1], exact)
    found, papers = labelled(model, "in.csv", "--approximate")
    assert not found["exact"] and not np.array_equal(papers, exact) and (papers["prediction"] >= 0).all()
    assert np.array_equal(labelled(model, "in.csv", "--approximate", "1:sample+upsample+window")[1], papers)
    assert report("infer", "--approximate", model, "in.csv")["classes"] == found["classes"]
    assert "'fast'" in refusal("infer", model, "in.csv", "--approximate", "fast", status=2)


def test_raw_arrays_in_any_layout():
    probe = Probe()
    batch = np.random.default_rng(7).random((3, 50, 9))
    for array in (batch, np.asfortranarray(batch), batch[0].astype(">f4")):
        np.save("in.npy", array)
        run("infer", probe.path, "in.npy", "--raw", "-o", "out.npy")
        np.testing.assert_allclose(np.load("out.npy"), array @ probe.weights.T, atol=1e-4)


def test_bad_raw_input_is_refused():
    def refused(*options, status=1):
        return refusal("infer", Probe().path, "in.npy", "--raw", *options, status=status)

    with_nan = np.zeros((20, 9))
    with_nan[7, 2] = np.nan
    for array, cause in [(with_nan, "row 7"), (with_nan.T, "must come last"), (np.zeros(9), "[N, 9]")]:
        np.save("in.npy", array)
        message = refused("-o", "out.npy")
        assert "in.npy" in message and cause in message
    assert "only .npy" in refused("-o", "out.ply", status=2)
    assert "needs -o" in refused(status=2)
    assert "--votes" in refused("-o", "out.npy", "--votes", 2, status=2)
    assert sorted(os.listdir()) == ["in.npy", "probe.safetensors"]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--category", 1], 2, "takes no category"),
        (["--axes", "x,y,y"], 2, "'x,y,y'"),
        (["--block-stride", 2], 2, "the stride must be from 0.0625 to 1, not 2"),
        (["--points", 2**20 + 1], 2, "must be from 1 to 1048576"),
        (["--field", "confidence"], 2, "another result"),
        (["-o", "out.png"], 2, "no picture"),
        (["--labels", "truth"], 1, "no field 'truth' of labels; it has red, green, blue"),
        (["--memory-limit", "16M"], 1, "needs a memory limit of at least"),
    ],
)
def test_bad_options_are_refused_and_leave_the_old_output(options, status, cause):
    xyz, rgb = room()
    Path("out.ply").write_text("old")
    assert cause in refusal(
        "infer", Probe().path, write_csv(xyz, RGB, rgb), *options, "-o", "out.ply", status=status
    )
    assert Path("out.ply").read_text() == "old"


def test_input_that_cannot_be_labelled_is_refused():
    model = Probe(points=4096).path
    xyz, rgb = room()
    assert "--unit" in refusal("infer", model, write_csv(1000 * xyz, RGB, rgb))
    assert "no area" in refusal("infer", model, write_obj("flat.obj", CORNERS * [1, 0, 0]))
    assert "--unit" in refusal("infer", model, write_obj("vast.obj", CORNERS * 5000))
    Path("degrees.csv").write_text("lon,lat,height\n8.5,47.25,400\n")
    assert "degrees" in refusal("infer", model, "degrees.csv")
    tensors = load_safetensors(model)
    save_safetensors("huge.safetensors", tensors | {"conv3.weight": np.full((4, 18, 1), 1e38)})
    assert "NaN or infinity" in refusal("infer", "huge.safetensors", write_csv(xyz, RGB, rgb))


def test_a_large_scan_keeps_to_the_memory_limit():
    model = Probe().path
    np.save("small.npy", np.hstack(room(20_000)))
    np.save("large.npy", np.hstack(room(400_000, (8, 8, 3))))
    run("infer", model, "small.npy")  # compiles
    least = refusal("infer", model, "large.npy", "--memory-limit", "32M").split("at least ")[1].split()[0]
    peak = peak_mebibytes("infer", model, "large.npy", "--memory-limit", f"{least}M", "-o", "out.npy")
    assert peak - peak_mebibytes("infer", model, "small.npy") < int(least)
    assert (np.load("out.npy") >= 0).sum() == 400_000


def test_progress_shows_and_ctrl_c_stops():
    np.save("in.npy", np.hstack(room(200_000, (8, 8, 3))))
    Path("out.ply").write_text("old")
    command = [
        PROGRAM,
        "infer",
        Probe().path,
        "in.npy",
        "--votes",
        "1000",
        "--block-stride",
        "0.5",
        "-o",
        "out.ply",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        assert any(b"inference [" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    assert Path("out.ply").read_text() == "old"


TRAINED = DATA / "models" / "dgcnn_s3dis"


def s3dis_room(name):
    return np.load(DATA / "labelled" / "s3dis_area6" / f"Area_6_{name}.npy").astype(float)


@needs_data
@pytest.mark.parametrize("name", ["office_1", "copyRoom_1"])
def test_the_trained_dgcnn_agrees_with_upstream_on_its_blocks(name):
    blocks = s3dis_room(name)
    xyz = blocks[..., :3] / 1000
    centres = (xyz.min(axis=1, keepdims=True) + 0.5) * [1, 1, 0]
    np.save(
        "in.npy", np.concatenate([xyz - centres, blocks[..., 3:6] / 255, xyz / xyz.max(axis=(0, 1))], axis=-1)
    )
    run("infer", TRAINED / "model_6.safetensors", "in.npy", "--raw", "-o", "out.npy")
    assert (np.load("out.npy").argmax(axis=-1) == np.load(TRAINED / f"{name}_pred.npy")).mean() >= 0.995


@needs_data
def test_the_trained_dgcnn_labels_a_whole_room_as_well_as_upstream():
    points = s3dis_room("copyRoom_1").reshape(-1, 7)
    write_csv(points[:, :3] / 1000 + FAR, (*RGB, "label"), points[:, 3:])
    found, table = labelled(TRAINED / "model_6.safetensors", "in.csv")
    upstream = np.load(TRAINED / "copyRoom_1_pred.npy").ravel()
    assert (table["prediction"] == upstream).mean() >= 0.97
    assert found["accuracy"] >= (upstream == points[:, 6]).mean() - 0.01

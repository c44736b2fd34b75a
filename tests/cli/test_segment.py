"""`pointcl infer` with a sparse segmenter: its features, its tiles and its outputs."""

import os
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from program import DATA, needs_data, peak_mebibytes, refusal, report, run
from scene import scene_of
from scenes import (
    FAR,
    echo_model,
    far_sighted_model,
    feature_probe,
    read_table,
    village,
    write_las,
    write_table,
)
from scipy import ndimage
from small_models import small_pointnet2


def results(model, *arguments):
    found = report("infer", model, *arguments, "-o", "out.csv")
    return found, read_table("out.csv")


def features_of(table):
    return np.column_stack(
        [table[name] for name in table.dtype.names if name[0] == "f" and name[1].isdigit()]
    )


def voxel_means(voxel, values):
    return (np.bincount(voxel, values) / np.bincount(voxel))[voxel]


def opening_under(position, scale):
    """Of the lowest points of the squares, over those that hold any."""
    square = np.floor(position[:, :2] / 2 ** (scale + 1)).astype(int)
    square = tuple((square - square.min(axis=0)).T)
    lowest = np.full(np.max(square, axis=1) + 1, np.inf)
    np.minimum.at(lowest, square, position[:, 2])
    eroded = ndimage.minimum_filter(lowest, 2 * scale + 3, mode="constant", cval=np.inf)
    eroded[np.isinf(lowest)] = -np.inf
    return ndimage.maximum_filter(eroded, 2 * scale + 3, mode="constant", cval=-np.inf)[square]


def echoes(count):
    random = np.random.default_rng(2)
    returns = random.integers(1, 4, count)
    return {"return_number": random.integers(0, 100, count) % returns + 1, "number_of_returns": returns}


@pytest.mark.parametrize("origin", [FAR, [-70, -20, -3]])
def test_features_are_as_documented(origin):
    xyz = village(9000, (150, 20))[0] - FAR + origin
    random = np.random.default_rng(1)
    fields = echoes(len(xyz)) | {"intensity": random.integers(0, 4000, len(xyz))}
    fields |= {name: 257 * random.integers(1, 256, len(xyz)) for name in ("red", "green", "blue")}
    fields["Depth"] = random.normal(size=len(xyz))
    names = ["one", "returns", "offset", "count", "intensity", "heights", "colour", "field:depth"]
    _, table = results(feature_probe(names), write_table("in.csv", xyz, **fields), "--tile-points", 2000)

    position = xyz / 0.5
    voxel = np.unique(np.floor(position), axis=0, return_inverse=True)[1].ravel()
    number, returns = fields["return_number"], fields["number_of_returns"]
    height = voxel_means(voxel, position[:, 2])
    expected = [
        np.ones(len(xyz)),
        voxel_means(voxel, number < returns),
        voxel_means(voxel, number > 1),
        *(voxel_means(voxel, 2 * (along % 1) - 1) for along in position.T),
        1 - 1 / np.bincount(voxel)[voxel],
        voxel_means(voxel, np.log1p(fields["intensity"]) / 8),
        *(np.log1p(4 * np.maximum(height - opening_under(position, scale), 0)) / 4 for scale in range(4)),
        *(voxel_means(voxel, fields[name] / 65535) for name in ("red", "green", "blue")),
        voxel_means(voxel, fields["Depth"]),
    ]
    np.testing.assert_allclose(features_of(table), np.column_stack(expected), atol=1e-4)


def test_a_tree_is_centred_on_its_base_whatever_the_strays_and_axes():
    xyz = np.random.default_rng(0).random((4000, 3)) * [1, 3, 2] + [40, 7, -9]
    model = feature_probe(["tree_position"], voxel_size=0.25, axes="z,y,x")
    _, first, voxel = np.unique(np.floor(xyz / 0.25), axis=0, return_index=True, return_inverse=True)
    base = (xyz.min(axis=0) + xyz.max(axis=0)) / 2
    base[1] = xyz[:, 1].min()
    expected = xyz[first][voxel.ravel()] - base

    np.save("y-up.npy", np.vstack([xyz, [500, -300, 0]]))
    np.testing.assert_allclose(
        features_of(results(model, "y-up.npy", "--tile-points", 1500)[1])[:-1], expected, atol=1e-5
    )
    np.save("z-up.npy", xyz[:, [0, 2, 1]] * [1, -1, 1])
    np.testing.assert_allclose(
        features_of(results(model, "z-up.npy", "--axes", "x,z,-y")[1]), expected, atol=1e-5
    )


def test_tiles_and_files_leave_no_seams():
    xyz, _ = village(20_000, (130, 50))
    fields, model = echoes(len(xyz)), far_sighted_model(axes="z,-x,y")
    found, whole = results(model, write_las("all.las", xyz, **fields))
    assert found["tiles"] == [1] and set(whole["prediction"]) == {2, 3, 4, 5, 6}

    found, tiled = results(model, "all.las", "--tile-points", 2000)
    assert found["tiles"][0] >= 8
    np.testing.assert_array_equal(tiled, whole)

    part = (xyz[:, 0] > FAR[0] + 41.3) + 2 * (xyz[:, 1] > FAR[1] + 20.1)
    paths = [
        write_las(f"{i}.las", xyz[part == i], **{k: v[part == i] for k, v in fields.items()})
        for i in range(4)
    ]
    run("infer", model, *paths, "--out-dir", "out")
    for i, path in enumerate(paths):
        for name in ("sum", "confidence", "prediction"):
            np.testing.assert_array_equal(
                laspy.read(f"out/{path}")[name], whole[name][part == i].astype("f4")
            )
    assert (results(model, paths[0])[1]["sum"] != whole["sum"][part == 0]).any()


def test_the_networks_reach_is_margin_enough():
    np.save("in.npy", np.random.default_rng(0).random((12_000, 3)) * [60, 4, 1] - 20)
    model = far_sighted_model(codes=None)  # no vegetation, whose grades widen the margin
    found, tiled = results(model, "in.npy", "--tile-points", 1024)
    assert found["tiles"][0] >= 8
    np.testing.assert_array_equal(tiled, results(model, "in.npy")[1])


def test_a_finished_file_is_skipped_until_the_model_or_a_neighbour_changes():
    xyz, _ = village(2000)
    paths = [write_las(f"{i}.las", xyz + [shift, 0, 0]) for i, shift in enumerate([0, 60, 5000])]
    Path("bad.las").write_bytes(b"LASF")

    def skipped(model):
        found = report("infer", model, *paths, "bad.las", "--out-dir", "out", status=1)
        assert len(found["failures"]) == 1
        return [Path(path).name for path in found["skipped"]]

    assert skipped(far_sighted_model()) == []
    assert skipped(far_sighted_model("same.safetensors")) == paths
    os.utime("1.las", (1, 1))
    assert skipped(far_sighted_model()) == ["2.las"]
    assert skipped(echo_model()) == []


def test_a_memory_limit_is_kept_and_changes_no_result():
    np.save("in.npy", village(150_000, (250, 250))[0])
    np.save("few.npy", village(2000)[0])
    model = far_sighted_model()
    unlimited = peak_mebibytes("infer", model, "in.npy", "-o", "whole.npy")
    limited = ("-o", "tiled.npy", "--memory-limit", "40M")
    driver = peak_mebibytes("infer", model, "few.npy", *limited)
    assert peak_mebibytes("infer", model, "in.npy", *limited) < driver + 40 < unlimited
    np.testing.assert_array_equal(np.load("tiled.npy"), np.load("whole.npy"))

    np.save("solid.npy", np.random.default_rng(0).random((150_000, 3)) * 30)
    assert "raise the memory limit" in refusal("infer", model, "solid.npy", "--memory-limit", "32M")


def test_lengths_are_in_metres():
    xyz = village(3000)[0] - FAR + 0.003
    np.save("metres.npy", xyz)
    np.save("feet.npy", xyz / 0.3048)
    model = far_sighted_model()
    expected = results(model, "metres.npy")[1]["sum"]
    np.testing.assert_allclose(results(model, "feet.npy", "--unit", "ft")[1]["sum"], expected, atol=0.02)

    las = laspy.read(write_las("feet.las", xyz / 0.3048, point_format=6))
    named = results(model, "feet.las", "--unit", "ft")[1]["sum"]
    las.header.add_crs(pyproj.CRS.from_epsg(2992))
    las.write("oregon.las")
    np.testing.assert_array_equal(results(model, "oregon.las")[1]["sum"], named)


def test_strays_and_invalid_points_change_nothing_else():
    xyz, _ = village(3000)
    model = far_sighted_model()
    np.save("clean.npy", xyz)
    expected = results(model, "clean.npy")[1]
    odd = [[0, 0, 0], [-1e17, 3e16, 5], xyz[0] + [0, 0, 1e6], [np.nan, 0, 0], [3e38, 3e38, 3e38]]
    np.save("odd.npy", np.vstack([xyz, odd]))
    _, table = results(model, "odd.npy")
    np.testing.assert_array_equal(table[: len(xyz)], expected)
    assert (table["prediction"][-5:-2] >= 2).all() and (table["prediction"][-2:] == -1).all()
    assert np.isnan(table["confidence"][-2:]).all() and np.isnan(table["sum"][-2:]).all()


@pytest.mark.parametrize(
    "points", [np.zeros((0, 3)), np.full((2, 3), np.nan), np.ones((1, 3)), np.ones((9000, 3))]
)
def test_few_or_no_places(points):
    np.save("in.npy", points)
    run("infer", far_sighted_model(), "in.npy", "-o", "out.npy", "-o", "out.ply", "--tile-points", 1024)
    labels = np.load("out.npy")
    assert labels.dtype == np.int32 and len(set(labels)) <= 1
    np.testing.assert_array_equal(labels >= 0, np.isfinite(points[:, 0]))


def lawn():
    """Ground on a slope, and above it plants of known heights, one of them with no ground near."""
    ground = np.mgrid[0:20:0.25, 0:20:0.25].reshape(2, -1).T + 0.1
    plants = np.array([[30.2, 5], [5.2, 5], [8.2, 9], [11.2, 5], [14.2, 12], [16.2, 3]])
    xy, heights = np.vstack([ground, plants]), np.r_[np.zeros(len(ground)), 0.1, 0.42, 0.6, 1.4, 1.6, 20]
    xyz = np.column_stack([xy, 0.1 * xy[:, 0] - 0.3 + heights]) + FAR
    return xyz, (heights > 0).astype(int)


def test_vegetation_gets_its_code_by_height():
    xyz, is_plant = lawn()
    write_las("in.las", xyz, user_data=is_plant)
    found, table = results(echo_model(), "in.las")
    assert list(table["prediction"][-6:]) == [5, 3, 4, 4, 5, 5] and (table["prediction"][:-6] == 2).all()
    assert found["predictions"] == {"2": len(xyz) - 6, "3": 1, "4": 2, "5": 3}
    assert [(c["codes"], c["points"]) for c in found["classes"]] == [([2], 6400), ([3, 4, 5], 6), ([6], 0)]
    assert set(results(echo_model(codes=[[2], [5, 4, 3], [6]]), "in.las")[1]["prediction"]) == {2, 5}


@pytest.mark.parametrize("point_format", [1, 7])
def test_the_classification_is_filled_and_all_else_is_kept(point_format):
    xyz, truth = village(3000)
    random = np.random.default_rng(0)
    fields = {name: random.integers(0, 2, len(xyz)) for name in ("synthetic", "key_point", "withheld")}
    fields |= echoes(len(xyz)) | {"gps_time": random.random(len(xyz)), "user_data": 2 * (truth == 6)}
    old = random.choice([1, 7, 9, 18], len(xyz))
    before = laspy.read(write_las("in.laz", xyz, point_format, classification=old, **fields))
    found = report(
        "infer", echo_model(), "in.laz", "--field", "Classification", "--keep", "7,18", "-o", "out.laz"
    )
    assert found["field"] == "classification" and not found.get("warnings")

    after, kept = laspy.read("out.laz"), np.isin(old, [7, 18])
    assert after.point_format.id == point_format
    assert list(after.point_format.extra_dimension_names) == ["confidence"]
    np.testing.assert_array_equal(after.classification, np.where(kept, old, np.where(truth == 6, 6, 2)))
    np.testing.assert_array_equal(np.isnan(after.confidence), kept)
    for name in set(before.point_format.dimension_names) - {"classification"}:
        np.testing.assert_array_equal(after[name], before[name], name)


def test_an_invalid_point_keeps_its_class():
    write_table("in.csv", np.array([[0, 0, 0], [np.nan, 0, 0]]), Classification=[1, 9], user_data=[2, 2])
    _, table = results(echo_model(), "in.csv", "--field", "classification")
    assert table.dtype.names[3:] == ("classification", "user_data", "confidence")
    assert list(table["classification"]) == [6, 9]


def test_scores_go_through_the_codes():
    xyz = np.arange(8)[:, None] * [20.0, 0, 0]
    write_las("in.las", xyz, user_data=[0, 0, 1, 1, 1, 2, 2, 2], classification=[2, 6, 3, 4, 2, 6, 1, 9])
    found = report("infer", echo_model(), "in.las", "-o", "page.html")
    assert (found["labels"], found["scored_points"]) == ("classification", 6)
    assert found["accuracy"] == pytest.approx(4 / 6)
    assert [c["iou"] for c in found["classes"]] == pytest.approx([1 / 3, 2 / 3, 1 / 2])
    (legend,) = (field["names"] for field in scene_of("page.html")["fields"] if field["name"] == "prediction")
    assert (legend[2], legend[5], legend[6]) == ("ground", "vegetation", "building")

    assert "accuracy" not in report("infer", echo_model(), "in.las", "--labels", "")
    assert "accuracy" not in report("infer", echo_model(codes=[[0], [1], [2]]), write_las("new.las", xyz))
    assert "no field 'truth'" in refusal("infer", echo_model(), "in.las", "--labels", "truth")


def test_a_pipe_gives_the_same_as_a_file():
    xyz, truth = village(2000)
    write_table("in.csv", xyz, classification=truth, **echoes(len(xyz)))
    model, stream = far_sighted_model(), Path("in.csv").read_bytes()
    from_file = report("infer", model, "in.csv", "-o", "file.npy")
    piped = report("infer", model, "-", "--input-format", "csv", "-o", "pipe.npy", input=stream)
    assert piped["accuracy"] == from_file["accuracy"]
    np.testing.assert_array_equal(np.load("pipe.npy"), np.load("file.npy"))


def test_raw_rows_are_a_site_and_its_features():
    np.save("in.npy", np.array([[4, -2, 7, 1, 0.25], [0, 0, 0, 2, 1]]))
    run("infer", echo_model(), "in.npy", "--raw", "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), [[0, -2.5, -15], [0, 0, -20]])
    for rows, reason in [
        ([[0, 0, 0, 1]], "takes [N, 5]"),
        ([[0, 0.5, 0, 1, 1]], "no whole number"),
        ([[1, 2, 3, 1, 1]] * 2, "in.npy: Sites: rows 0 and 1"),
    ]:
        np.save("in.npy", np.array(rows, float))
        assert reason in refusal("infer", echo_model(), "in.npy", "--raw", "-o", "out.npy")


def test_refusals(xyz):
    model = far_sighted_model()
    for options, reason in [
        (("--block-size", 2), "no blocks or passes"),
        (("--max-passes", 4), "no blocks or passes"),
        (("--votes", 2), "no votes"),
        (("--category", "chair"), "no category"),
        (("--field", "sum"), "another result"),
        (("--keep", 7), "only in the field 'classification'"),
        (("--field", "classification", "--keep", 256), "0 to 255"),
        (("-o", "map.png"), "no picture"),
    ]:
        assert reason in refusal("infer", model, "scan.npy", *options, status=2)
    assert "scan.npy: the model needs the field 'user_data'" in refusal("infer", echo_model(), "scan.npy")
    assert "no feature 'smell'" in refusal("infer", feature_probe(["smell"]), "scan.npy")
    assert "raw array" in refusal("infer", feature_probe(["one"], voxel_size=0), "scan.npy")
    assert "only a sparse segmenter" in refusal(
        "infer", small_pointnet2(), "scan.npy", "--out-dir", "out", status=2
    )


@needs_data
def test_smart_tree_finds_the_axes_and_radii_of_branches():
    folder = DATA / "models" / "smart_tree"
    truth = np.load(folder / "synthetic_points_truth.npy")
    np.save("tree.npy", truth[:, [0, 2, 1]] * [1, -1, 1] + FAR)
    model = folder / "noble-elevator-58_model_weights.safetensors"
    _, table = results(model, "tree.npy", "--axes", "x,z,-y")
    directions = np.column_stack([table["direction_x"], table["direction_z"], -table["direction_y"]])
    np.testing.assert_allclose(np.linalg.norm(directions, axis=1), 1, atol=1e-5)
    assert (directions * truth[:, 3:6]).sum(axis=1).mean() > 0.95
    for radius in np.unique(truth[:, 6]):
        assert np.median(table["radius"][truth[:, 6] == radius]) == pytest.approx(radius, rel=0.12)

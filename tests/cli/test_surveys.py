"""Many files as one survey."""

import json
import os
import signal
import struct
import subprocess
import time
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from program import DATA, PROGRAM, assert_density, needs_data, refusal, report, run

TILED = ["--tile-points", 100_000]
both_ways = pytest.mark.parametrize("way", [[], TILED], ids=["whole", "tiled"])


def save(path, xyz, scale=0.001, offsets=(500_000, 5_000_000, 0), epsg=None):
    las = laspy.create(point_format=6, file_version="1.4")
    las.header.scales, las.header.offsets = [scale] * 3, list(offsets)
    if epsg:
        las.header.add_crs(pyproj.CRS.from_epsg(epsg))
    las.x, las.y, las.z = xyz.T
    las.write(path)


def make_tiles(columns, rows, points):
    random = np.random.default_rng(1)
    Path("in").mkdir()
    for column, row in np.ndindex(columns, rows):
        xyz = (random.random((points, 3)) + [column, row, 0]) * [50, 50, 2] + [500_000, 5_000_000, 0]
        save(f"in/{column}{row}.laz", xyz)
    return sorted(Path("in").iterdir())


@pytest.fixture
def tiles():
    return make_tiles(4, 2, 2000)


def assert_seamless(tiles):
    outputs = [laspy.read(Path("out") / tile.name) for tile in tiles]
    xyz = np.concatenate([laspy.read(tile).xyz for tile in tiles])
    assert np.array_equal(np.concatenate([output.xyz for output in outputs]), xyz)
    assert_density(np.concatenate([output["density"] for output in outputs]), xyz)


def written(*arguments, **options):
    return sorted(
        Path(path).stem for path in report("density", *arguments, "--out-dir", "out", **options)["outputs"]
    )


def set_box(path, low, high):
    with open(path, "r+b") as file:
        file.seek(179)
        file.write(struct.pack("<6d", *np.column_stack([high, low]).flat))


@both_ways
def test_there_are_no_seams(tiles, way):
    summary = report("density", *tiles, *way, "--out-dir", "out", "-o", "all.las", "-o", "map.png")
    assert summary["points"] == len(laspy.read("all.las")) == 16_000
    assert_seamless(tiles)


def test_one_tile_at_a_time(tiles):
    save(tiles[0], np.concatenate([laspy.read(tiles[0]).xyz, [[500_400, 5_000_050, 0]]]))
    for tile in tiles:
        assert written(*tiles, "--only", tile) == [tile.stem]
    assert_seamless(tiles)
    assert written(*tiles) == []
    assert "not one of" in refusal("density", *tiles, "--only", "other.laz", status=2)
    assert "whole survey" in refusal("outliers", *tiles, "--only", tiles[0], status=2)


def test_overlapping_files_and_their_duplicates(tiles):
    first, second = (laspy.read(tile).xyz for tile in tiles[:2])
    save(tiles[0], np.concatenate([first, second[second[:, 1] < 5_000_053]]))
    save("in/again.laz", first[::2] + [0.01, 0, 0])
    tiles.append(Path("in/again.laz"))
    summary = report("density", *tiles, *TILED, "--out-dir", "out")
    assert summary["duplicates"] == (second[:, 1] < 5_000_053).sum()
    assert_seamless(tiles)


def test_a_rerun_does_only_what_changed(tiles):
    assert len(written(*tiles, *TILED)) == 8
    assert written(*tiles) == []
    Path("out/00.laz").unlink()
    Path("out/21.laz").write_text("damaged")
    assert written(*tiles) == ["00", "21"]
    save(tiles[0], laspy.read(tiles[0]).xyz[::2])
    assert written(*tiles) == ["00", "01", "10", "11"]
    assert_seamless(tiles)
    assert written(*tiles[:-2]) == ["20", "21"]
    assert len(written(*tiles, "-k", 5)) == len(written(*tiles, "-k", 5, "--redo")) == 8


def test_a_rerun_after_a_kill_skips_finished_tiles():
    tiles = make_tiles(6, 1, 30_000)
    command = [PROGRAM, "density", *tiles, "--method", "brute", "--tile-points", "100000", "--out-dir", "out"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": "."}) as process:
        while not list(Path("out").glob(".pointcl/*.done")) and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGKILL)
    assert sorted(os.listdir()) == ["in", "out"]
    assert "00" not in written(*tiles)
    assert_seamless(tiles)


@both_ways
def test_a_bad_tile_is_named_and_the_rest_finish(tiles, way):
    whole = tiles[2].read_bytes()
    tiles[2].write_bytes(whole[: len(whole) // 2])
    result = run("density", *tiles, "missing.laz", *way, "--out-dir", "out", "--json", status=1)
    assert b"10.laz" in result.stderr and b"missing.laz" in result.stderr
    assert len(json.loads(result.stdout)["failures"]) == 2
    assert not Path("out/10.laz").exists()
    assert_seamless(tiles[:2] + tiles[3:])
    tiles[2].write_bytes(whole)
    written(*tiles)
    assert_seamless(tiles)


@pytest.mark.parametrize("kind", ["zero", "too small"])
def test_a_wrong_box_in_a_header_makes_no_seam(kind):
    tiles = make_tiles(3, 1, 60_000)
    # Its first points agree with the small box, and its last lie among the first tile's.
    xyz = laspy.read(tiles[2]).xyz
    save(tiles[2], np.concatenate([xyz, xyz[:500] - [100, 0, 0]]))
    set_box(tiles[2], *((xyz.min(axis=0), xyz.max(axis=0)) if kind == "too small" else np.zeros((2, 3))))
    assert len(written(*tiles, *TILED)) == 3
    assert_seamless(tiles)
    Path("out/00.laz").unlink()
    written(*tiles)
    assert_seamless(tiles)


def test_several_devices_share_the_tiles(tiles):
    drivers = {"POCL_DEVICES": "pthread pthread"}
    summary = report("density", *tiles, "--device", "0,1", "-o", "out.npy", env=drivers)
    assert len(summary["devices"]) == 2 and min(summary["tiles"]) > 0
    assert_density(np.load("out.npy"), np.concatenate([laspy.read(tile).xyz for tile in tiles]))


@both_ways
def test_tiles_can_replace_their_inputs(tiles, way):
    Path("in").rename("out")
    Path("in").symlink_to("out")
    assert "another folder" in refusal("outliers", *tiles, "--action", "remove", "--out-dir", "out", status=2)
    written(*tiles, *way)
    assert_seamless(tiles)
    assert written(*tiles, *way) == []


@both_ways
def test_an_empty_tile_or_one_in_degrees_has_no_say_on_units(tiles, way):
    for tile in tiles:
        save(tile, laspy.read(tile).xyz, epsg=2227)  # feet
    save("empty.laz", np.zeros((0, 3)))
    save("degrees.laz", np.random.default_rng(1).random((50, 3)), offsets=(0, 0, 0), epsg=4326)
    result = run("density", "empty.laz", "degrees.laz", *tiles, *way, "--out-dir", "out", "--json", status=1)
    summary = json.loads(result.stdout)
    assert (summary["unit"], len(summary["outputs"])) == ("m", 9)
    assert ["degrees.laz" in failure for failure in summary["failures"]] == [True]


@both_ways
@pytest.mark.parametrize(("offset", "kept_scale"), [(500_100, 0.0001), (500_100.00003, None)])
def test_joined_files_keep_their_digits_and_the_crs(xyz, way, offset, kept_scale):
    save("coarse.las", xyz[:1000], scale=0.01)
    save("fine.las", xyz[1000:], scale=0.0001, offsets=(offset, 5_000_000, 0), epsg=32610)
    run("density", "coarse.las", "fine.las", *way, "-o", "all.las", "--out-dir", "out")
    joined, parts = laspy.read("all.las"), [laspy.read(name).xyz for name in ("coarse.las", "fine.las")]
    assert np.abs(joined.xyz - np.concatenate(parts)).max() < 1e-7
    assert joined.header.parse_crs().to_epsg() == 32610
    assert kept_scale in (None, joined.header.scales[0])
    own = laspy.read("out/coarse.las").header
    assert (own.scales[0], own.parse_crs()) == (0.01, None)


@both_ways
def test_a_bad_reference_gives_no_distances(tiles, way):
    tiles[1].write_bytes(tiles[1].read_bytes()[:2000])
    assert tiles[1].name in refusal("distance", tiles[0], "--to", *tiles[1:3], *way, "--out-dir", "out")
    assert os.listdir("out") == []
    save("empty.laz", np.zeros((0, 3)))
    assert "no valid point" in report("distance", tiles[0], "--to", "empty.laz", *way)["warnings"][0]


def test_a_replaced_field_is_named(tiles):
    summary = report("density", tiles[0], "--field", "gps_time", "-o", "out.las")
    assert "replaces the input's field 'gps_time'" in summary["warnings"][0]
    run("density", tiles[0], "-o", "out.las")
    assert report("density", "out.las", "-o", "out.las")["warnings"] == []


def test_files_that_cannot_be_one_survey(tiles, xyz):
    assert "twice" in refusal("density", tiles[0], f"./{tiles[0]}", status=2)
    assert "different fields" in refusal("density", tiles[0], "scan.npy", "-o", "out.las")
    assert "point files" in refusal("density", tiles[0], "--out-dir", "d", "--output-format", "png", status=2)
    save("00.laz", xyz)
    assert "two results" in refusal("density", tiles[0], "00.laz", "--out-dir", "out", status=2)


@needs_data
def test_a_real_scan_cut_in_tiles():
    scan = laspy.read(DATA / "scans" / "lone-star.laz")
    quarters = 2 * (scan.xyz[:, 0] > 515_388) + (scan.xyz[:, 1] > 4_918_365)
    tiles = [Path(f"{quarter}.laz") for quarter in range(4)]
    for quarter, tile in enumerate(tiles):
        scan[quarters == quarter].write(tile)
    written(*tiles, "--memory-limit", "24M")
    assert_seamless(tiles)


def test_inputs_that_can_only_be_read_need_an_output_format():
    xyz = np.random.default_rng(1).random((500, 4), dtype=np.float32)
    xyz.tofile("frame.bin")
    assert "unless one is named" in refusal("density", "frame.bin", "--out-dir", "out", status=2)
    assert written("frame.bin", "--output-format", "npy") == ["frame"]
    assert_density(np.load("out/frame.npy"), xyz[:, :3])

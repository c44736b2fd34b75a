"""What `pointcl sdf` writes, and what it refuses."""

import os
import re
from pathlib import Path

import laspy
import numpy as np
import pytest
from PIL import Image
from program import peak_mebibytes, refusal, report, run
from pytest import approx
from scene import scene_of
from scipy import ndimage
from solids import BRICK, CORNERS, FACES, TOP, TOPLESS, box_distance, read_vti, samples_of, write_obj

FAR = np.array([500_000.123456789, 5_000_000.987654321, 100.1])
FURTHER = {"gradient": "--gradients", "closest": "--closest-points"}
FURTHER |= {"triangle": "--triangles", "object": "--objects"}


@pytest.fixture(autouse=True)
def brick(in_empty_folder):
    write_obj("brick.obj", CORNERS * BRICK)


def test_every_output_of_a_grid_holds_the_same_results():
    write_obj("far.obj", CORNERS * BRICK + FAR)
    further = [word for name, flag in FURTHER.items() for word in (flag, f"{name}.npy")]
    outputs = ["distance.npy", "grid.vti", "grid.csv", "grid.html"]
    found = report("sdf", *further, "far.obj", "--grid", 6, 7, 19, *(f"-o{name}" for name in outputs))
    assert sorted(found["outputs"]) == sorted([*outputs, *further[1::2]])
    samples = samples_of(found["grid"])
    arrays = {name: np.load(f"{name}.npy") for name in [*FURTHER, "distance"]}
    gradient, closest, triangle, mesh, distance = arrays.values()
    assert [array.dtype for array in arrays.values()] == ["f4", "f8", "i4", "i4", "f4"]
    assert distance == approx(box_distance(samples - FAR, BRICK), abs=1e-5) and not mesh.any()
    assert closest + distance[..., None] * gradient - samples == approx(0, abs=1e-5)
    corners = (CORNERS * BRICK + FAR)[FACES[triangle]]
    assert (closest >= corners.min(axis=3) - 1e-5).all() and (closest <= corners.max(axis=3) + 1e-5).all()

    origin, spacing, shown, image = read_vti("grid.vti")
    assert (origin, spacing, shown) == (found["grid"]["min"], found["grid"]["spacing"], "distance")
    table = np.genfromtxt("grid.csv", delimiter=",", names=True)
    assert np.abs(np.column_stack([table[axis] for axis in "xyz"]) - samples.reshape(-1, 3)).max() < 1e-8
    for name, array in arrays.items():
        assert image[name].dtype == array.dtype and np.array_equal(image[name].squeeze(), array)
        parts = [f"{name}_{axis}" for axis in "xyz"] if array.ndim == 4 else [name]
        columns = np.column_stack([table[part] for part in parts])
        assert np.array_equal(columns.astype(array.dtype).ravel(), array.ravel())
    assert np.array_equal(np.sort(scene_of("grid.html")["values"]["distance"]), np.sort(distance.ravel()))


def test_a_flat_image_with_an_awkward_name():
    name = 'a<b> & "é" \''
    run("sdf", "--gradients", "brick.obj", "--grid", 3, 4, 1, "-o", "grid.vti", "--field", name + "\x01")
    _, spacing, shown, image = read_vti("grid.vti")
    assert list(image) == ["gradient", shown] and shown == name + "_" and min(spacing) > 0


def test_streams_and_empty_input():
    piped = run("sdf", "brick.obj", "--points", "-", "-o", "-", input=b"0.5 1 1 7\n3 1 1 8\n").stdout
    assert np.loadtxt(piped.decode().splitlines()).tolist() == [[0.5, 1, 1, 7, -0.5], [3, 1, 1, 8, 2]]
    np.save("none.npy", np.zeros((0, 3)))
    outputs = [f"-oout.{extension}" for extension in ("npy", "ply", "png", "html")]
    found = report("sdf", "brick.obj", "--points", "none.npy", *outputs, "--gradients", "g.npy")
    assert (np.load("out.npy").shape, np.load("g.npy").shape, found["warnings"]) == ((0,), (0, 3), [])


def test_a_scan_larger_than_the_memory_limit():
    def peak(scan, *options):
        return peak_mebibytes("sdf", "site.obj", "--points", scan, "-o", "out.las", *options)

    for name, points in [("small.las", 5000), ("large.las", 1_500_000)]:
        run("simulate", "--points", points, "-o", name)
    scan = laspy.read("large.las")
    corner, sides = np.median(scan.xyz, axis=0), np.array([10, 20, 5])
    write_obj("site.obj", corner + CORNERS * sides)
    peak("large.las")  # compiles
    driver = peak("small.las")
    assert peak("large.las") - driver > 32 > peak("large.las", "--memory-limit", "32M") - driver
    out = laspy.read("out.las")
    assert np.array_equal(out.xyz, scan.xyz) and np.array_equal(out.intensity, scan.intensity)
    assert np.abs(out["distance"] - box_distance(scan.xyz - corner, sides)).max() < 1e-4


@pytest.mark.parametrize("outputs", [["-o", "out.vti"], ["-o", "out.html", "--gradients"]])
def test_a_grid_that_is_too_large_names_the_limit_that_holds_it(outputs):
    def command(samples, limit):
        return ["sdf", "brick.obj", "--grid", samples, *outputs, "--memory-limit", f"{limit}M"]

    needed = int(re.search(r"80 x 80 x 80 samples .* at least (\d+) MiB", refusal(*command(80, 12)))[1])
    assert f"at least {needed} MiB" in refusal(*command(80, needed - 1))
    run(*command(80, needed))
    assert peak_mebibytes(*command(80, needed)) - peak_mebibytes(*command(8, needed)) < needed


@pytest.mark.parametrize("samples", [100_000, 2**22, 2**32, 2**64 - 1])
def test_absurd_grids(samples):
    assert "needs a memory limit of" in refusal("sdf", "brick.obj", "--grid", samples, "-o", "out.npy")
    assert os.listdir() == ["brick.obj"]


def tints(path):
    """Where a picture is blue, orange and dark, above its legend."""
    red, green, blue = np.asarray(Image.open(path).convert("RGB")).astype(int)[:-110].transpose(2, 0, 1)
    assert not ((red > 150) & (2 * green < red)).any()  # red means thin
    return blue > red + 12, red > blue + 12, (red == 30) & (green == 33) & (blue == 39)


def extent(mask):
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


@pytest.mark.parametrize(("plane", "across", "up"), [([], 1, 2), (["y", 0.7], 1, 3), (["x=0.5"], 2, 3)])
def test_a_slice_has_the_pictures_resolution_and_a_bold_outline(plane, across, up):
    options = ["--grid", 2, "--bounds", -1, -1, -1, 4, 4, 4, "--picture-size", 500, "-o", "slice.png"]
    run("sdf", *(["--slice", *plane] if plane else []), "brick.obj", *options)
    inside, outside, dark = tints("slice.png")
    left, top, right, bottom = extent(outside)
    assert (right - left, bottom - top) == (500, 500)
    outline = [left + 100, bottom - 100 * (1 + up), left + 100 * (1 + across), bottom - 100]
    assert extent(dark) == approx(outline, abs=2) and extent(inside) == approx(outline, abs=8)
    assert not (ndimage.binary_fill_holes(dark) & outside).any()
    brightness = np.asarray(Image.open("slice.png").convert("L")).astype(int)[bottom - 150, left:right]
    assert (np.diff(brightness) < -25).sum() >= 10  # contours


def test_a_slice_beside_the_mesh_or_within_a_flat_one():
    run("sdf", "brick.obj", "--grid", 2, "--slice", "z", -0.2, "-o", "below.png")
    inside, outside, dark = tints("below.png")
    assert outside.any() and not inside.any() and not dark.any()
    run("sdf", write_obj("roof.obj", faces=TOP), "--grid", 2, "-o", "flat.png")
    *_, dark = tints("flat.png")
    left, top, right, bottom = extent(dark)
    assert right - left == approx(1000, abs=6) and not dark[top + 6 : bottom - 6, left + 6 : right - 6].any()


def test_deviations_are_drawn_about_zero():
    x, y = np.meshgrid(np.linspace(0.1, 0.9, 200), np.linspace(0.1, 0.9, 200))
    np.save("scan.npy", np.column_stack([x.ravel(), y.ravel(), 3 + (x.ravel() - 0.3) / 100]))
    outputs = ["-o", "map.png", "-o", "page.html", "-o", "out.las", "-o", "out.ply"]
    run("sdf", "brick.obj", "--points", "scan.npy", "--unit", "m", *outputs)
    inside, outside, _ = tints("map.png")
    assert extent(inside)[2] < extent(outside)[0] and 3 * inside.sum() < outside.sum() < 4 * inside.sum()
    (field,) = scene_of("page.html")["fields"]
    assert (field["kind"], field["unit"]) == ("signed", "m")
    for name in ("out.las", "out.ply"):
        run("view", name, "-o", "again.html")
        scene = scene_of("again.html")
        assert [field["kind"] for field in scene["fields"] if field["name"] == scene["colour_by"]] == [
            "signed"
        ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--grid N or --points FILE"),
        ("--grid 4 --points scan.npy", "excludes"),
        ("--grid 4 4", "NX NY NZ"),
        ("--grid 0", "0 is not a number of samples"),
        ("--grid -4", "-4 is not"),
        ("--grid 2.5", "2.5 is not"),
        ("--grid 4 --bounds 0 1 0 1 0 1", "bounds of y are 1 and 0"),
        ("--grid 4 --bounds 0 0 0 1 1 0", "bounds of z"),
        ("--grid 4 --bounds 0 0 0 nan 1 1", "finite"),
        ("--grid 4 --bounds 0 0 0 1 1", "--bounds"),
        ("--points scan.npy --bounds 0 0 0 1 1 1", "--grid"),
        ("--grid 4 --band 0", "above 0"),
        ("--grid 4 --unit yards", "unknown unit"),
        ("--grid 4 --pose a --pose b", "once for each mesh"),
        ("--grid 4 --device 0,0", "one device"),
        ("--grid 4 -o out.doc", ".vti"),
        ("--points scan.npy -o out.vti", "needs a grid"),
        ("--grid 4 -o out.npy --gradients out.npy", "two results"),
        ("--grid 4 -o out.npy --gradients", ".npy file of its own"),
        ("--grid 4 -o out.vti --objects --field object", "another result"),
        ("--grid 4 --method vertex-naive --gradients g.npy", "no gradients"),
        ("--grid 4 --slice w -o out.png", "x, y or z"),
        ("--grid 4 --slice x -o out.npy", ".png"),
        ("--grid 4 4 1 --slice x -o out.png", "no area"),
    ],
)
def test_wrong_usage_is_refused_before_any_file_is_read(options, message):
    assert message in refusal("sdf", "missing.obj", *options.split(), status=2)
    assert os.listdir() == ["brick.obj"]


def test_bad_files_are_named_and_leave_the_old_output():
    write_obj("nan.obj", CORNERS * [1, 1, np.nan])
    write_obj("index.obj", faces=[[0, 1, 99]])
    write_obj("empty.obj", faces=[])
    write_obj("open.obj", faces=TOPLESS)
    write_obj("flat.obj", faces=TOP)
    Path("bad.pose").write_text("1 2")
    Path("out.npy").write_text("old")
    before = sorted(os.listdir())
    for culprit, arguments in {
        **{name: ["brick.obj", name] for name in ("missing.obj", "nan.obj", "index.obj", "empty.obj")},
        "open.obj: the mesh is not convex": ["open.obj", "--method", "convex"],
        "flat.obj": ["flat.obj", "--convex-hull"],
        "bad.pose": ["brick.obj", "--pose", "bad.pose"],
        "nowhere": ["missing.obj", "-o", "nowhere/out.vti"],
    }.items():
        assert culprit in refusal("sdf", *arguments, "--grid", 4, "-o", "out.npy")
    assert "missing.las" in refusal("sdf", "brick.obj", "--points", "missing.las", "-o", "out.npy")
    assert Path("out.npy").read_text() == "old" and sorted(os.listdir()) == before

"""What `pointcl watch` makes of the files in its folder."""

import json
import os
import shutil
import signal
from pathlib import Path

import laspy
import numpy as np
import pytest
from program import DATA, assert_density, assert_lengths, needs_data, refusal, report, run
from pytest import approx
from scene import scene_of
from scipy.spatial import KDTree
from watching import CORNER, SITE, collection, ground, moved, region, turn, wait_for, write_las

pytestmark = pytest.mark.usefixtures("watch")
STATE = SITE / ".pointcl" / "state.json"
FOOT = 0.3048


def once(*options, **settings):
    return report("watch", SITE, "--once", *options, **settings)


def assert_shows(server, *scans):
    """The page holds these points, with the densities that they have together."""
    xyz = np.vstack(scans)
    scene = server.scene(len(xyz))
    gaps, rows = KDTree(scene["xyz"]).query(xyz)
    assert scene["shown"] == len(xyz) and gaps.max() < 1e-3
    assert_density(scene["values"]["density"][rows], xyz)


def assert_as_from_scratch(output, *inputs):
    run("density", *inputs, "-o", "scratch.npy")
    assert np.load(output) == approx(np.load("scratch.npy"), rel=1e-4)


def test_scans_come_change_and_go(watch):
    base = write_las("base.las", ground(3000, 1, size=60))
    server = watch("--base", "base.las")
    assert server.scan("base.las")["base"]
    assert_shows(server, base)

    first = write_las(SITE / "first.las", ground(2000, 2, size=8, at=(5, 5)))
    assert 2000 < server.scan("first.las", points=2000)["recomputed"] < 2400
    assert_shows(server, base, first)

    copies = write_las(SITE / "copies.las", np.vstack([first[:500], np.repeat(first[:1], 200, axis=0)]))
    assert_shows(server, base, first, copies)
    assert np.bincount(server.scene()["values"]["scan"].astype(int)).tolist() == [0, 3000, 2000, 700]

    first = write_las(SITE / "first.las", ground(1500, 3, size=8, at=(40, 30)))
    assert_shows(server, base, first, copies)
    (SITE / "copies.las").unlink()
    assert_shows(server, base, first)
    (SITE / "first.las").rename(SITE / "renamed.las")
    server.until(lambda state: list(state["scans"]) == ["base.las", "renamed.las"])
    server.scan("renamed.las")
    assert_shows(server, base, first)


def test_outputs_follow_the_site_and_are_no_scans(watch):
    first = write_las(SITE / "b.las", ground(2000, 1))
    server = watch("-o", SITE / "all.las", "-o", "all.npy", "-o", "all.html", "-o", "all.png")
    server.scan("b.las")
    second = write_las(SITE / "a.las", ground(1000, 2, at=(15, 0)))
    wait_for(lambda: Path("all.html").exists() and scene_of("all.html")["shown"] == 3000)
    merged = laspy.read(SITE / "all.las")
    assert merged.xyz == approx(np.vstack([first, second]), abs=1e-6, rel=0)
    assert merged.header.parse_crs().to_epsg() == 32610 and merged.intensity[2007] == 7
    assert np.array_equal(merged.density, np.load("all.npy"))
    assert_as_from_scratch("all.npy", SITE / "b.las", SITE / "a.las")

    server.process.send_signal(signal.SIGINT)
    assert server.process.wait() == 0 and Path("all.png").read_bytes().startswith(b"\x89PNG")
    assert [scan["name"] for scan in once()["scans"]] == ["b.las", "a.las"]
    assert "one of the scans" in refusal("watch", SITE, "--once", "-o", SITE / "a.las", status=2)


def test_too_few_invalid_and_no_points():
    assert once("-o", "all.npy")["points"] == 0 and np.load("all.npy").shape == (0,)
    np.save(SITE / "few.npy", ground(4, 1))
    assert once("-o", "all.npy")["points"] == 4 and np.isnan(np.load("all.npy")).all()
    np.save(SITE / "more.npy", np.vstack([ground(50, 2), [[np.nan, 0, 0]]]))
    assert once("-o", "all.npy", "-k", 4)["valid_points"] == 54 and np.isnan(np.load("all.npy")[-1])
    assert_density(np.load("all.npy")[:-1], np.vstack([ground(4, 1), ground(50, 2)]), k=4)


def test_a_large_site_is_thinned_for_the_page(watch):
    write_las(SITE / "dense.las", ground(20_000, 1, size=5))
    write_las(SITE / "sparse.las", ground(100, 2, size=200, at=(10, 10)))
    scene = watch("--max-points", 1000).scene(20_100)
    assert 400 < scene["shown"] <= 1000 and scene["cell"] > 0
    assert (scene["values"]["scan"] == 2).sum() == 100


@pytest.mark.parametrize("name", ["scan.las.pose", "scan.pose", "scan.pose.txt"])
def test_a_pose_file_places_its_scan_whenever_it_comes(watch, name):
    base = write_las(SITE / "base.las", ground(2000, 1))
    local = write_las(SITE / "scan.las", ground(1000, 2) - CORNER)
    server = watch()
    server.scan("scan.las")
    pose = turn(30, np.zeros(3), CORNER + [5, 0, 0.1])
    np.savetxt(SITE / name, pose)
    wait_for(lambda: server.scene()["xyz"][:, 0].min() > 1000)
    assert_shows(server, base, moved(local, pose))

    (SITE / name).write_text("1 2 3 4 5\n")
    assert "5 numbers" in server.scan("scan.las", "error")["message"]
    assert_shows(server, base)
    (SITE / name).unlink()
    assert list(server.until(lambda state: state["scans"]["scan.las"]["points"])["scans"]) == [
        "base.las",
        "scan.las",
    ]
    assert server.scene(3000)["xyz"][:, 0].min() < 1000


def test_outputs_are_named_as_for_density():
    xyz = write_las(SITE / "a.las", ground(2000, 1))
    once("-o", "site.htm", "-o", "values", "--output-format", ".npy")
    assert "<html" in Path("site.htm").read_text()
    assert_density(np.load("values"), xyz)


def test_feet_give_densities_in_metres_and_stay_feet():
    first = write_las(SITE / "a.las", ground(2000, 1), "EPSG:2992")
    second = write_las(SITE / "b.las", ground(1000, 2), "EPSG:2992")
    (SITE / "b.pose").write_text("10 0 1\n")
    assert once("-o", "all.las")["unit"] == "m"
    merged, xyz = laspy.read("all.las"), np.vstack([first, second + [10, 0, 1]])
    assert merged.xyz == approx(xyz, abs=1e-3, rel=0)
    assert_density(merged.density, xyz * FOOT)


def test_a_scan_in_other_units_is_refused_while_the_others_are_there(watch):
    write_las(SITE / "feet.las", ground(500, 1), "EPSG:2992")
    metres = write_las(SITE / "metres.las", ground(600, 2))
    server = watch()
    assert "different units" in server.scan("metres.las", "error")["message"]
    (SITE / "feet.las").unlink()
    assert_shows(server, metres)


def test_refining_undoes_a_known_offset_and_follows_the_scan_before():
    write_las(SITE / "a.las", ground(20_000, 1, size=30))
    truth = ground(10_000, 2, at=(5, 5))
    write_las(SITE / "b.las", moved(truth, turn(1.5, np.median(truth, axis=0), [0.3, -0.4, 0])))
    write_las(SITE / "c.las", ground(1000, 3, at=(500, 0)))
    first, second, apart = once("--refine", "-o", "all.las")["scans"]
    assert (
        first["refinement"] is None
        and second["refinement"]["residual"] < 0.01
        and second["refinement"]["overlap"] > 0.8
    )
    assert [second["refinement"]["shift"], second["refinement"]["rotation_degrees"]] == approx(
        [0.5, 1.5], abs=0.02
    )
    assert apart["refinement"] is None and apart["status"] == "merged" and "not refined" in apart["message"]
    merged = laspy.read("all.las")
    assert merged.xyz[20_000:30_000] == approx(truth, abs=0.01, rel=0)
    assert KDTree(merged.xyz).query(merged.xyz, 11)[0].sum(axis=1) == approx(1 / merged.density, rel=0.01)

    (SITE / "a.pose").write_text("0 0 0.5\n")
    once("--refine", "-o", "all.las")
    assert laspy.read("all.las").xyz[20_000:30_000] == approx(truth + [0, 0, 0.5], abs=0.01, rel=0)


def test_refining_reaches_as_far_as_asked():
    write_las("base.las", ground(20_000, 1, size=30))
    write_las(SITE / "high.las", ground(10_000, 2, at=(5, 5)) + [0, 0, 1])
    options = ["--base", "base.las", "--refine", "--max-distance"]
    assert once(*options, 0.1)["scans"][1]["refinement"] is None
    assert once(*options, 2)["scans"][1]["refinement"]["shift"] == approx(1, abs=0.02)


def test_a_restart_after_a_kill_loses_nothing(watch):
    write_las(SITE / "z.las", ground(20_000, 1, size=30))
    server = watch("--refine")
    server.scan("z.las")
    write_las(SITE / "a.las", ground(10_000, 2, at=(5, 5)) + [0.2, 0, 0.1])
    fit = server.scan("a.las")["refinement"]
    assert server.put(collection(region("Yard", (6, 6, 12, 12), spacing=1))).status == 200
    before, scene = server.until(lambda state: state["verdict"]), server.scene()
    assert "another pointcl" in refusal("watch", SITE, "--once")
    server.kill()

    server = watch("--refine")
    after = server.until(lambda state: state["verdict"] and state["scans"].get("a.las", {}).get("refinement"))
    assert list(after["scans"]) == ["z.las", "a.las"] and after["scans"]["a.las"]["refinement"] == fit
    assert (after["regions"], after["verdict"]) == (before["regions"], before["verdict"])
    assert np.array_equal(np.sort(server.scene()["xyz"], axis=0), np.sort(scene["xyz"], axis=0))
    server.kill()

    # The pose is remembered: nothing is left to fit the scan to.
    (SITE / "z.las").unlink()
    assert once("--refine")["scans"][0]["refinement"] == fit


def test_state_that_cannot_be_used_is_named_and_kept():
    once()
    state = json.loads(STATE.read_text())
    assert (state["format"], state["version"]) == ("pointcl-watch", 1)
    for text, cause in [(json.dumps(state | {"version": 2}), "newer pointcl"), ('{"form', "is damaged")]:
        STATE.write_text(text)
        assert cause in refusal("watch", SITE, "--once") and STATE.read_text() == text


@pytest.mark.parametrize("extension", ["las", "xyz"])
@pytest.mark.parametrize("owner", ["we", "another user"])
def test_a_file_that_is_being_copied_is_waited_for(watch, extension, owner):
    if owner != "we" and (os.geteuid() != 0 or not shutil.which("setpriv")):
        pytest.skip("only root can give a file away")
    xyz = write_las("whole.las", ground(3000, 1))
    np.savetxt("whole.xyz", xyz)
    whole, name = Path(f"whole.{extension}").read_bytes(), f"slow.{extension}"
    server = watch(prefix=() if owner == "we" else ("setpriv", "--bounding-set", "-lease"))
    with open(SITE / name, "wb", buffering=0) as copy:
        if owner != "we":
            os.fchown(copy.fileno(), 65534, -1)
        copy.write(whole[: len(whole) // 2])
        server.scan(name, "copying")
        other = write_las(SITE / "quick.las", ground(500, 2))
        server.scan("quick.las")
        assert server.scan(name, "copying")["points"] == 0
        copy.write(whole[len(whole) // 2 :])
    server.scan(name)
    assert_shows(server, other, xyz)


def test_a_copy_that_is_closed_between_its_parts_is_waited_for(watch):
    xyz = write_las("whole.las", ground(3000, 1))
    whole, server = Path("whole.las").read_bytes(), watch()
    (SITE / "reserved.las").write_bytes(whole[:20_000].ljust(len(whole), b"\0"))
    (SITE / "resumed.las").write_bytes(whole[:20_000])
    server.scan("reserved.las", "copying", message="it ends in zeros, as if more were to come")
    server.until(lambda state: state["scans"].get("resumed.las", {}).get("status") in ("copying", "error"))
    assert server.scene()["points"] == 0
    for name in ("reserved.las", "resumed.las"):
        with open(SITE / name, "r+b") as copy:
            copy.seek(20_000)
            copy.write(whole[20_000:])
    assert_shows(server, xyz, xyz)


def test_a_corrupt_file_is_an_error_and_the_rest_goes_on(watch):
    good = write_las(SITE / "good.las", ground(1000, 1))
    (SITE / "cut.las").write_bytes((SITE / "good.las").read_bytes()[:-999])
    (SITE / os.fsdecode(b"noise \xff<b>.laz")).write_bytes(np.random.default_rng(1).bytes(5000))
    for ignored in ("photo.jpg", ".hidden.las", "next.las.part"):
        (SITE / ignored).write_text("no scan")
    os.mkfifo(SITE / "pipe.las")
    (SITE / "folder.las").mkdir()
    server = watch()
    assert (
        server.scan("cut.las", "error")["message"] and server.scan("noise \ufffd<b>.laz", "error")["message"]
    )
    later = write_las(SITE / "later.las", ground(700, 2))
    assert_shows(server, good, later)
    assert len(server.get("/state")["scans"]) == 4

    mended = write_las(SITE / "cut.las", ground(300, 3))
    assert_shows(server, good, later, mended)
    server.kill()
    result = once("-o", "all.npy", status=1)
    assert len(result["failures"]) == 1 and len(np.load("all.npy")) == 2000


def test_a_scan_beyond_the_memory_limit_is_refused_and_the_rest_goes_on():
    run("simulate", "--points", 400_000, "-o", SITE / "large.las")
    write_las(SITE / "small.las", ground(1000, 1))
    result = once("--memory-limit", "48M", status=1)
    assert result["points"] == 1000 and "memory limit" in result["failures"][0]


def test_a_site_may_have_several_bases_and_one_may_lie_in_the_folder():
    for seed, name in enumerate(["z.las", SITE / "y.las", SITE / "a.las"]):
        write_las(name, ground(500, seed))
    result = report("watch", "--once", "-o", "all.npy", "--base", "z.las", "--base", SITE / "y.las", SITE)
    assert [scan["base"] for scan in result["scans"]] == [True, True, False]
    assert_as_from_scratch("all.npy", "z.las", SITE / "y.las", SITE / "a.las")


def test_wrong_usage():
    assert "no such folder" in refusal("watch", "elsewhere", "--once")
    assert "no such file" in refusal("watch", SITE, "--once", "--base", "missing.las")
    for options in (["--port", 70_000], ["--max-points", 5], ["--token", "a b"], ["-o", "-"], ["-k", 0]):
        run("watch", SITE, "--once", *options, status=2)


@needs_data
@pytest.mark.parametrize("name", ["lone-star.laz", "room_scan1.pcd", "kitti_00_000000.bin"])
def test_a_real_scan_in_overlapping_parts_equals_a_run_from_scratch(watch, name):
    run("convert", DATA / "scans" / name, "whole.npy")
    xyz = np.load("whole.npy")
    place = xyz[:, 0].argsort().argsort() / len(xyz) + np.random.default_rng(1).random(len(xyz))
    server, parts = watch("-o", "all.npy"), []
    for number, rows in enumerate([place < 0.8, place > 1.3, (place >= 0.8) & (place <= 1.3)]):
        parts.append(xyz[rows])
        np.save(SITE / f"{number}.npy", parts[-1])
        server.scan(f"{number}.npy")
    for count in (3, 2):
        joined = np.vstack(parts[:count])
        wait_for(lambda: Path("all.npy").exists() and len(np.load("all.npy")) == len(joined))  # noqa: B023
        np.save("joined.npy", joined)
        run("density", "joined.npy", "-o", "scratch.npy")
        found, expected = (0.1 / np.load(path).astype(float) for path in ("all.npy", "scratch.npy"))
        assert_lengths(found, expected, joined)
        (SITE / "2.npy").unlink(missing_ok=True)


@needs_data
def test_a_mobile_scan_finds_its_place_on_an_airborne_base():
    shutil.copy(DATA / "scans" / "MLS_Clip.laz", SITE)
    options = ["--base", DATA / "scans" / "ALS_Clip.laz", "--refine", "-o"]
    assert once(*options, "as_given.las")["scans"][1]["refinement"]
    given = laspy.read("as_given.las").xyz
    np.savetxt(SITE / "MLS_Clip.pose", turn(2, given.mean(axis=0), [0.6, -0.5, 0.3]))
    assert once(*options, "offset.las")["scans"][1]["refinement"]["shift"] > 0.5
    assert np.abs(laspy.read("offset.las").xyz - given).max() < 0.1


def test_a_run_without_points_leaves_an_earlier_output_alone():
    write_las("kept.las", ground(100, 1))
    before = Path("kept.las").read_bytes()
    result = once("-o", "kept.las")
    assert result["outputs"] == [] and "nothing is written" in result["warnings"][0]
    (SITE / "bad.las").write_bytes(b"not a scan" * 100)
    assert "bad.las" in refusal("watch", SITE, "--once", "-o", "kept.las")
    assert Path("kept.las").read_bytes() == before


def test_an_earlier_output_is_left_out_with_a_warning():
    write_las(SITE / "a.las", ground(100, 1))
    for _ in range(2):
        assert once("-o", SITE / "merged.las")["warnings"] == []
    result = once()
    assert len(result["scans"]) == 1 and "merged.las: left out" in result["warnings"][0]


def test_a_deleted_state_comes_back_with_its_lock(watch):
    server = watch()
    shutil.rmtree(STATE.parent)
    write_las(SITE / "a.las", ground(100, 1))
    server.scan("a.las")
    assert json.loads(STATE.read_text())["scans"] == [{"name": "a.las"}]
    assert "another pointcl" in refusal("watch", SITE, "--once")


def test_regions_keep_their_ids(watch):
    features = [region("a", (0, 0, 5, 5), spacing=1) | {"id": name} for name in ("x", 7)]
    (SITE / "regions.geojson").write_text(collection(*features))
    assert [feature["id"] for feature in watch().get("/state")["regions"]["features"]] == ["x", 7]
